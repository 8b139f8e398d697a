// Narrows the page to the stories that hold every typed word and the chosen language.
// The page is complete without it.
const bar = document.querySelector(".filter");
if (bar) {
  const [words, language, count] = bar.children;
  const stories = [...document.querySelectorAll("[data-languages]")];
  // Accents and Arabic vowel marks are optional in typing; Indic and Thai marks are not.
  const fold = (text) =>
    text.normalize("NFKD").replace(/[\u0300-\u036f\u064b-\u0652]/g, "").toLowerCase();
  // Only users' text has a `dir`, so the page's own labels never match.
  const textOf = (story) =>
    fold(Array.from(story.querySelectorAll("[dir]"), (part) => part.textContent).join("\n"));
  let texts;

  const apply = () => {
    texts ??= stories.map(textOf);
    const wanted = fold(words.value).split(/\s+/);
    stories.forEach((story, index) => {
      const inLanguage =
        !language.value || story.dataset.languages.split(" ").includes(language.value);
      story.hidden = !(inLanguage && wanted.every((word) => texts[index].includes(word)));
    });
    for (const group of document.querySelectorAll("[data-group]")) {
      group.hidden = !group.querySelector("[data-languages]:not([hidden])");
    }
    const shown = stories.filter((story) => !story.hidden).length;
    const [some, all] = [shown, stories.length].map((number) => number.toLocaleString("en"));
    count.value = shown < stories.length ? `${some} of ${all} stories` : "";
    document.querySelector(".nothing").hidden = shown > 0;
    const top = document.querySelector("main").offsetTop - bar.offsetHeight;
    if (scrollY > top) scrollTo(0, top);
  };

  bar.addEventListener("input", apply);
  bar.hidden = false;
}
