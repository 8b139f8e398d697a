import json

EVENT = "A flood closed the harbour of Talvera on Monday and stranded forty ships."
OUTLOOK = "Engineers expect Talvera to reopen for ships within nine days."
FIRST = {"id": "a", "title": "Flood closes harbour #flood", "text": EVENT, "source": "wire"}


def test_a_brief_follows_its_story_as_it_grows_and_shrinks(room, tag_linker):
    room.add([FIRST])
    story = room.get_item("a").story
    assert room.get_brief(story).text == f"{EVENT} [1]"

    later = f"High water has shut a northern port. {OUTLOOK}"
    spanish = "La riada dejó cuarenta barcos varados en el puerto."
    room.add(
        [
            {"id": "b", "title": "Port shut #flood", "text": later, "source": "post", "lang": "en"},
            {"id": "c", "title": "Riada #flood", "text": spanish, "source": "voz", "lang": "es"},
        ]
    )
    assert room.get_brief(story).text == f"{EVENT} [1] {OUTLOOK} [2]"
    assert room.get_brief(story).citations == ["[1] wire", "[2] post"]
    assert room.get_brief(story, 1, lang="Spanish").text == f"{spanish} [1]"

    room.remove_item("b")
    assert room.get_brief(story).citations == ["[1] wire"]


def test_top_and_story_show_the_brief(room, tag_linker, cli):
    room.add([FIRST])
    db = ("--db", room.database.path)
    for command in (["top"], ["story", room.get_item("a").story]):
        assert f"{EVENT} [1] [1] wire" in " ".join(cli(*command, *db).out.split())
    assert json.loads(cli("top", *db, "-o", "-").out)["summary"] == f"{EVENT} [1]"
