"""How a demo's store is told from a real one, and what is said of it."""

from yelpfe.store.manifest import Manifest

INVENTED = "yelpfe-invented-"  # begins the name of the folder that a demo's input lies in
INVENTED_NOTICE = "These reviews are invented. They are not Yelp's, and scores on them say nothing about real ones."


def is_demo(manifest: Manifest) -> bool:
    return all(INVENTED in read.file for read in manifest.read)
