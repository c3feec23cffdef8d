// An expression that orders by `value` to 9 significant digits, so that the order of adding up can't change a choice.
(floor(log10(value * (1 + 3e-12))) * 9e8
 + floor(value * (1 + 3e-12) / 10.0 ^ floor(log10(value * (1 + 3e-12))) * 1e8 + 0.5))
