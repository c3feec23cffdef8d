"""Flow beside walks."""

from benchmarks import datasets
from benchmarks.speed.results import Results
from benchmarks.speed.site import new_site


def flow_beside_walk(results: Results) -> None:
    """Each method gets a new server, warmed up on a small graph."""
    taken = {}
    for method in ("walk", "flow"):
        with new_site() as site:
            for name in ("bitcoin-otc", "epinions-signed"):
                site.empty()
                site.graph.load(**datasets.files(name))
                taken[method] = site.graph.infer("sparse", method=method).seconds
    results.section("Flow beside walks")
    results.share("first `infer`", taken["flow"], "`--method walk`", taken["walk"])
