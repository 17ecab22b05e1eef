"""word2vec: a vector for each word, and for each review the mean of its words' vectors."""
