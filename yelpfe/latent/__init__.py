"""Structure that reviews show without labels: LSA and k-means topics."""
