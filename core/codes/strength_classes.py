"""The strength classes of EN 206:2013+A2, with the two that the UK adds. They are from secondary sources."""

# The characteristic strength in MPa of 150 mm cubes, by that of 150 x 300 mm cylinders.
CUBE_STRENGTHS = {
    8: 10,
    12: 15,
    16: 20,
    20: 25,
    25: 30,
    28: 35,  # UK
    30: 37,
    32: 40,  # UK
    35: 45,
    40: 50,
    45: 55,
    50: 60,
    55: 67,
    60: 75,
    70: 85,
    80: 95,
    90: 105,
    100: 115,
}
