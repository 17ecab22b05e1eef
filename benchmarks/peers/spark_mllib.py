"""Spark MLlib on the feature job: tokens, n-grams, HashingTF, statistics, Parquet and IDF. It keeps no text."""

import os

from pyspark.ml.feature import IDF, HashingTF, NGram, RegexTokenizer, StopWordsRemover
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from benchmarks.peers.job import TITLE_WORD_PATTERN, TOKEN_PATTERN, UPPER_WORD_PATTERN, Job, start_job

SCHEMA = (
    "review_id string, user_id string, business_id string, stars float,"
    " useful int, funny int, cool int, text string, date string"
)


def start_spark(job: Job) -> SparkSession:
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{max(4, job.workers)}g",
        "spark.driver.extraJavaOptions": "-XX:+UseParallelGC",  # throughput matters here, pauses do not
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master(f"local[{job.workers}]").config(map=settings).getOrCreate()


def with_term_counts(reviews: DataFrame, job: Job) -> DataFrame:
    frame = RegexTokenizer(inputCol="text", outputCol="1_grams", gaps=False, pattern=TOKEN_PATTERN).transform(reviews)
    for size in job.ngrams:
        if size > 1:
            frame = NGram(n=size, inputCol="1_grams", outputCol=f"{size}_grams").transform(frame)
    frame = frame.withColumn("terms", sql.concat(*(f"{size}_grams" for size in job.ngrams)))
    frame = HashingTF(inputCol="terms", outputCol="term_counts", numFeatures=job.n_columns).transform(frame)
    return frame.select(*reviews.columns, "term_counts")


def with_statistics(reviews: DataFrame) -> DataFrame:
    frame = reviews.withColumn("words", sql.split("text", r"\s+"))
    frame = StopWordsRemover(inputCol="words", outputCol="content_words", caseSensitive=True).transform(frame)
    statistics = {
        "n_words": sql.size("words"),
        "n_unique_words": sql.size(sql.array_distinct("words")),
        "n_chars": sql.length("text"),
        "n_stop_words": sql.size("words") - sql.size("content_words"),
        "n_punctuation": sql.regexp_count("text", sql.lit(r"\p{Punct}")),
        "n_upper_words": sql.regexp_count("text", sql.lit(UPPER_WORD_PATTERN)),
        "n_title_words": sql.regexp_count("text", sql.lit(TITLE_WORD_PATTERN)),
    }
    return frame.withColumns(statistics).drop("words", "content_words")


def main(job: Job) -> None:
    features = str(job.output / "features")
    with start_spark(job) as spark:
        reviews = spark.read.schema(SCHEMA).json(str(job.reviews))
        with_statistics(with_term_counts(reviews, job)).drop("text").write.mode("overwrite").parquet(features)
        idf = IDF(inputCol="term_counts", outputCol="tfidf").fit(spark.read.parquet(features).select("term_counts"))
        print(f"documents {idf.numDocs}")


if __name__ == "__main__":
    main(start_job())
