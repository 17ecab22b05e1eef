"""The one schema of reviews and the one of businesses."""

import pyarrow as pa

from yelpfe.business import HOURS_FIELDS

REVIEWS = pa.schema(
    {
        "review_id": pa.string(),
        "user_id": pa.string(),
        "business_id": pa.string(),
        "stars": pa.int32(),
        "useful": pa.int32(),
        "funny": pa.int32(),
        "cool": pa.int32(),
        "date": pa.timestamp("us"),
        "text": pa.string(),
    }
)
BUSINESSES = pa.schema(
    {
        **dict.fromkeys(("business_id", "name", "address", "city", "state", "postal_code"), pa.string()),
        **dict.fromkeys(("latitude", "longitude", "stars"), pa.float64()),
        **dict.fromkeys(("review_count", "is_open"), pa.int32()),
        "attributes": pa.map_(pa.string(), pa.string()),
        "categories": pa.list_(pa.string()),
        **dict.fromkeys(HOURS_FIELDS, pa.string()),
    }
)
# As a record has them.
BUSINESS_FIELDS = [*(name for name in BUSINESSES.names if name not in HOURS_FIELDS), "hours"]
