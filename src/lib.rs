//! A personalised hashtag recommender.
