"""Three windows edit, ask and cancel at random, while their engine is killed again and again."""
