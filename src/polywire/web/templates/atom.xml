{% import "macros.html" as show %}
<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">
<id>{{ site }}{{ path }}</id>
<title>{{ title }} · polywire</title>
<link href="{{ site }}{{ path }}"/>
<updated>{{ updated.isoformat() }}</updated>
<author><name>polywire</name></author>
{% for entry in entries %}
{% set article = entry.article %}
<entry xml:lang="{{ article.lang }}">
<id>{{ site }}{{ entry.path }}</id>
<title>{{ article|headline }}</title>
<link href="{{ site }}{{ entry.path }}"/>
{% if article.url is web_address %}<link rel="related" href="{{ article.url }}"/>{% endif %}
<published>{{ entry.published.isoformat() }}</published>
<updated>{{ entry.updated.isoformat() }}</updated>
{% if article.source %}<author><name>{{ article.source }}</name></author>{% endif %}
{% if entry.digest %}
{% set spread = entry.digest.spread %}
<content type="html">{% filter forceescape %}{{ show.cited(entry.digest.brief) }}<p lang="en">{{ spread.size|counted("article") }}
{%- if spread.sources %} from {{ spread.sources|length|counted("source") }}{% endif %}
{%- if spread.languages %} in {{ spread.languages|map("first")|map("language_name")|join(", ") }}{% endif %}.
{%- if spread.tones %} {{ spread.tones|verdict }}.{% endif %}</p>{% endfilter %}</content>
{% else %}
<content>{{ article.text|opening(600) }}</content>
{% endif %}
</entry>
{% endfor %}
</feed>
