"""fastText from JSON to a scored five-class model, with 10 dimensions and 5 epochs."""

import fasttext

from benchmarks.peers.conversion import convert
from benchmarks.peers.job import Job, start_job


def main(job: Job) -> None:
    train, test = convert(job, b"__label__%d %b\n")
    model = fasttext.train_supervised(
        str(train), dim=10, epoch=5, lr=0.5, wordNgrams=max(job.ngrams), thread=job.workers, verbose=0
    )
    model.save_model(str(job.output / "model.bin"))
    _, accuracy, _ = model.test(str(test))
    print(f"accuracy {accuracy:.4f}")
    train.unlink()
    test.unlink()


if __name__ == "__main__":
    main(start_job())
