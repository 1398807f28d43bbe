"""Eight agents save notes to one store at once, each through a process of its own."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from benchmarks import corpus
from benchmarks.harness import Bench
from benchmarks.peers.tools import Tool

WRITERS, EACH = 8, 5


def run(bench: Bench, tool: Tool) -> None:
    texts = [text[:60].strip() for text in corpus.texts(WRITERS * EACH, seed=9)]
    together = Barrier(WRITERS, timeout=600)

    def agent(number: int) -> dict[str, bool]:
        with tool.writer() as write:
            together.wait()
            answers = {text: write(text) for text in texts[number::WRITERS]}
            together.wait()  # an agent keeps its server for as long as it works
        return answers

    with ThreadPoolExecutor(WRITERS) as pool:
        accepted = {text: said for answers in pool.map(agent, range(WRITERS)) for text, said in answers.items()}
    contents = tool.contents()
    absent = [text for text in texts if text not in contents]
    lost = sum(accepted[text] for text in absent)
    bench.tally(tool.label, len(texts) - len(absent), len(absent) - lost, lost)
