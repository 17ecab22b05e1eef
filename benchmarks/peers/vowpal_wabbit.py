"""Vowpal Wabbit from JSON to a scored five-class model, in one pass. It always runs one parser and one learner."""

from vowpalwabbit import Workspace

from benchmarks.peers.conversion import convert
from benchmarks.peers.job import Job, start_job

LEARNER = ("--oaa", "5", "--loss_function", "logistic", "--bit_precision", "22")


def main(job: Job) -> None:
    train, test = convert(job, b"%d | %b\n")
    model = str(job.output / "model.vw")
    ngrams = ("--ngram", str(max(job.ngrams)))
    # Given --data, the constructor runs the whole file through the native driver.
    Workspace(arg_list=["--quiet", "--data", str(train), *LEARNER, *ngrams, "--final_regressor", model]).finish()
    with Workspace(arg_list=["--quiet", "--data", str(test), "--testonly", "--initial_regressor", model]) as tester:
        print(f"accuracy {1 - tester.get_sum_loss() / tester.get_weighted_examples():.4f}")
    train.unlink()
    test.unlink()


if __name__ == "__main__":
    main(start_job())
