"""What the docs take a reader to have: files under the names that the examples use, and a store with a model."""

import shutil
import zipfile

import pandas as pd

import yelpfe

N_REVIEWS, N_LATER = 1000, 100

# Ours -> theirs, for the two releases of Amazon's reviews.
AMAZON = {
    "Books_5.json.gz": {
        "text": "reviewText",
        "review_id": "summary",
        "stars": "overall",
        "user_id": "reviewerID",
        "business_id": "asin",
        "date": "unixReviewTime",
    },
    "Books.jsonl.gz": {
        "text": "text",
        "review_id": "title",
        "stars": "rating",
        "business_id": "parent_asin",
        "date": "timestamp",
        "useful": "helpful_vote",
    },
}


def furnish(folder):
    """Fills the folder, and returns what stands in for each placeholder."""
    data = folder / "data"
    yelpfe.generate(data, reviews=N_REVIEWS)
    review_file, business_file = (next(data.glob(f"*{kind}.json")) for kind in ("review", "business"))
    _copy_yelps_files(folder, review_file, business_file)
    reviews = pd.read_json(review_file, lines=True)
    _write_other_collections(folder, reviews.tail(3 * N_LATER))
    yelpfe.train(yelpfe.extract(data, folder / "store", progress=False), progress=False)
    return {
        "yelpfe demo": f"yelpfe demo --reviews {N_REVIEWS}",
        "INPUT...": "data",
        "INPUT": "data",
        "FOLDER": "data",
        "STORE": "store",
        "OPTION": "--ngrams 1",
        "USER_ID": reviews.user_id.mode()[0],
        "BUSINESS_ID": reviews.business_id.mode()[0],
    }


def _copy_yelps_files(folder, review_file, business_file):
    shutil.copytree(review_file.parent, folder / "yelp")
    with zipfile.ZipFile(folder / "Yelp-JSON.zip", "w") as download:
        for file in (review_file, business_file):
            download.write(file, file.name)
    for name in ("business.json", "businesses.json"):
        shutil.copy(business_file, folder / name)
    lines = review_file.read_bytes().splitlines(keepends=True)
    (folder / "train.json").write_bytes(b"".join(lines[:-N_LATER]))
    (folder / "test.json").write_bytes(b"".join(lines[-N_LATER:]))
    for name in ("new.json", "2022-02.json"):
        (folder / name).write_bytes(b"".join(lines[:N_LATER]).replace(b'"review_id":"', b'"review_id":"new-'))


def _write_other_collections(folder, reviews):
    reviews[:N_LATER].to_csv(folder / "reviews-1.csv.gz", index=False)
    reviews[N_LATER:].to_csv(folder / "reviews-2.csv.gz", index=False)
    in_seconds = reviews.assign(date=reviews.date.astype("datetime64[s]").astype("int64"))
    for name, fields in AMAZON.items():
        in_seconds[list(fields)].rename(columns=fields).to_json(folder / name, orient="records", lines=True)
    messages = pd.DataFrame({"label": (reviews.stars > 3).map({True: "ham", False: "spam"}), "message": reviews.text})
    messages.to_csv(folder / "sms.csv", index=False)
    messages[["message"]].to_csv(folder / "more.csv", index=False)
