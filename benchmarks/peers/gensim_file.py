"""gensim's own `corpus_file` with the settings of `yelpfe embed`, on the folder that `token_lines` wrote.

It is spared the tokenising and the review vectors, which yelpfe's time includes.
"""

from gensim.models import Word2Vec

from benchmarks.peers.job import Job, start_job
from yelpfe.embedding.settings import EmbeddingSettings


def main(job: Job) -> None:
    options = EmbeddingSettings().gensim_options(int((job.reviews / "n_words.txt").read_text()))
    model = Word2Vec(corpus_file=str(job.reviews / "corpus.txt"), workers=job.workers, **options)
    model.wv.save(str(job.output / "vectors"))


if __name__ == "__main__":
    main(start_job())
