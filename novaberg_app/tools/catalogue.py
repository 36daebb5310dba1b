"""The list of tools."""

from novaberg_app.tools.document import DOCUMENT
from novaberg_app.tools.forget_document import FORGET_DOCUMENT
from novaberg_app.tools.others import OTHERS
from novaberg_app.tools.research import RESEARCH
from novaberg_app.tools.sums import SUM
from novaberg_app.tools.weather import WEATHER
from novaberg_app.tools.web import LINK_TOOL, SEARCH

TOOLS = {tool.name: tool for tool in (DOCUMENT, SUM, SEARCH, LINK_TOOL, WEATHER, RESEARCH, OTHERS, FORGET_DOCUMENT)}
