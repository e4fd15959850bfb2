"""Sort the rows of a name list into the lexicon's facets."""

from functools import cache
from typing import NamedTuple


class Facet(NamedTuple):
    """Names of these kinds, from these sources (or any), of at least this fame."""

    kinds: str
    sources: str = ""
    fame: int = 0


_CURATED = "wikidata vital wikitrivia"
_ALIASES = "wikidata_alias wordnet"

# The first facet that fits wins. A facet's place here is its bit, which trained models rely on.
FACETS = (
    Facet("person", "comics"),
    Facet("person", "wikimovies goodbooks"),
    Facet("person", _ALIASES),
    Facet("person", fame=8),
    Facet("person"),
    Facet("creator"),
    Facet("place", "wikidata vital geonames_admin"),
    Facet("place", _ALIASES),
    Facet("place", "wikilists"),
    Facet("place", "wikiredirects"),
    Facet("place", fame=8),
    Facet("place"),
    Facet("org", "wikidata_alias"),
    Facet("org", "wikidata_teams us_gazetteer"),
    Facet("org", "wikilists"),
    Facet("org", "wikiredirects"),
    Facet("org"),
    Facet("work", f"{_CURATED} wikidata_alias"),
    Facet("work", "wikidata_songs"),
    Facet("work", fame=7),
    Facet("work"),
    Facet("event"),
    Facet("topic", "wordnet_common"),
    Facet("topic:history topic:act topic:time topic:event"),
    Facet("topic:product topic:technology topic:artifact"),
    Facet("topic:arts topic:culture topic:sports"),
    Facet("topic:group topic:politics_and_economics"),
    Facet("topic:person topic:communication"),
    Facet("topic:astronomy"),
    Facet("topic:other"),
    Facet("topic", "vital"),
    Facet("topic"),
)


@cache
def facet_bit(kind: str, source: str, fame: int) -> int:
    """The bit for a row of a name list, or 0 if its kind is unknown."""
    for place, facet in enumerate(FACETS):
        if (
            {kind, kind.partition(":")[0]} & set(facet.kinds.split())
            and (not facet.sources or source in facet.sources.split())
            and fame >= facet.fame
        ):
            return 1 << place
    return 0
