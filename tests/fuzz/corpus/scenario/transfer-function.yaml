base: two-gpus
photonics:
  tuner:
    kind: linear
    loop: {sample_period: 50 us}
    transfer_function: {numerator: [0.03, 3300], denominator: [1, 0]}
