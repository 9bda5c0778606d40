sweep:
  photonics.ring.q:
