"""Seeded inputs. Training and timing differ in seed, vocabulary, proportions and shape."""
