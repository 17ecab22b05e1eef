"""JSON reviews to the file that gensim's `corpus_file` reads: a line of yelpfe's default tokens for each review."""

import re

import orjson

from benchmarks.peers.job import TOKEN_PATTERN, Job, start_job


def main(job: Job) -> None:
    tokenize, n_words = re.compile(TOKEN_PATTERN).findall, 0
    with job.reviews.open("rb") as reviews, (job.output / "corpus.txt").open("w", encoding="utf-8") as corpus:
        for line in filter(bytes.strip, reviews):
            tokens = tokenize(orjson.loads(line)["text"].lower())
            corpus.write(" ".join(tokens) + "\n")
            n_words += len(tokens)
    (job.output / "n_words.txt").write_text(str(n_words))


if __name__ == "__main__":
    main(start_job())
