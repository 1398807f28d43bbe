"""Saving and searching as whole processes, over the same notes."""

from benchmarks import corpus
from benchmarks.harness import Bench, Cost, medians
from benchmarks.peers.tools import Tool

SAVE, SEARCH = "Save a note, whole process", "Search, whole process"
NOTES = 400

# In plain English, so that an embedding model can find them. A query is a run of words, for a substring search.
FACTS = {
    "invoices are rounded": "All invoices are rounded to whole cents before tax is added",
    "staging database is restored": "The staging database is restored from a backup every Monday",
    "thumbnails are cached": "Image thumbnails are cached for seven days at the edge",
    "release branch needs": "A release branch needs two approvals before it is merged",
    "passwords are hashed": "Customer passwords are hashed with argon2 and never logged",
    "translations are pulled": "New translations are pulled into the mobile app each night",
}


def prepare(tool: Tool, bench: Bench) -> None:
    """Fill its store, and warm it up. Raises RuntimeError unless it keeps and finds its notes."""
    texts = list(corpus.texts(bench.size(NOTES)))
    tool.fill(texts)
    stored = tool.contents()
    if missing := sum(text[:60] not in stored for text in texts):  # some list only how a note begins
        raise RuntimeError(f"it lacks {missing} of its {len(texts)} notes")
    query = next(iter(FACTS))
    tool.save(FACTS[query])
    if FACTS[query] not in tool.search(query)[1]:
        raise RuntimeError("it did not find the note that it had saved")


def run(bench: Bench, ours: Tool, peers: list[Tool]) -> None:
    queries = list(FACTS)[1:][: max(1, round(5 * bench.scale))]

    def find(tool: Tool, query: str) -> Cost:
        cost, found = tool.search(query)
        if FACTS[query] not in found:  # an approximate index may miss now and then
            assert tool is not ours, query
            print(f"{tool.name} did not find “{query}”, and its time counts all the same", flush=True)
        return cost

    for work, trial in {SAVE: lambda tool, query: tool.save(FACTS[query]), SEARCH: find}.items():
        left = {tool: iter(queries) for tool in [ours, *peers]}
        trials = [lambda tool=tool, trial=trial, left=left: trial(tool, next(left[tool])) for tool in left]
        cost, *others = medians(*trials, runs=len(queries), warm_up=False)
        for peer, other in zip(peers, others, strict=True):
            bench.report(work, cost, peer.label, other, at_most=peer.at_most)
