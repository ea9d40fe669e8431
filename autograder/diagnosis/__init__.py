"""Names mistakes in single-step functions. It holds wrong rules, so students never get it."""
