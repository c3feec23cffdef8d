"""Measure trustgraph beside its peers."""

import argparse

from benchmarks import datasets
from benchmarks.speed import asking, attached, kernel, methods, scale, writing
from benchmarks.speed.results import Results
from benchmarks.speed.site import new_site
from trustgraph.inference import SignedGraph


def on_signed_epinions(results: Results) -> None:
    data = datasets.matrices("epinions-signed")
    kernel.measure(SignedGraph(data.trust, data.distrust), results)
    with new_site() as site:
        # A small graph first, so that neither side pays for warming up the JVM.
        writing.measure(site, datasets.files("bitcoin-otc"), Results(quiet=True))
        site.empty()
        first_infer = writing.measure(site, datasets.files("epinions-signed"), results)
        asking.measure(site, first_infer, results)


def beside_gds(results: Results) -> None:
    with new_site(gds=True) as site:
        for name in ("bitcoin-otc", "epinions-signed"):
            site.empty()
            site.graph.load(**datasets.files(name))
            first_infer = site.graph.infer("sparse").seconds
        writing.beside_gds(site, first_infer, results)


PARTS = {
    "graph": on_signed_epinions,
    "gds": beside_gds,
    "attached": attached.measure,
    "methods": methods.flow_beside_walk,
    "run": scale.on_public_data,
    "scale": scale.at_the_papers_size,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    for part in parts:
        results = Results()
        PARTS[part](results)
        print(results.markdown())


main()
