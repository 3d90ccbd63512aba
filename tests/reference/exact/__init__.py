"""The distributions in 80-digit arithmetic. Wherever `second` is true, a second method is used."""
from mpmath import mp

mp.dps = 80
