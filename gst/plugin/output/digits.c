#include "digits.h"

/* These paste hexadecimal constants together, with a byte for each digit. Each
 * takes the digits so far, and lists them with every choice of the rest. */
#define FOURTH(a, b, c)                                              \
  0x00##c##0##b##0##a, 0x10##c##0##b##0##a, 0x20##c##0##b##0##a,     \
      0x30##c##0##b##0##a, 0x40##c##0##b##0##a, 0x50##c##0##b##0##a, \
      0x60##c##0##b##0##a, 0x70##c##0##b##0##a, 0x80##c##0##b##0##a, \
      0x90##c##0##b##0##a
#define THIRD(a, b)                                                           \
  FOURTH (a, b, 0), FOURTH (a, b, 1), FOURTH (a, b, 2), FOURTH (a, b, 3),     \
      FOURTH (a, b, 4), FOURTH (a, b, 5), FOURTH (a, b, 6), FOURTH (a, b, 7), \
      FOURTH (a, b, 8), FOURTH (a, b, 9)
#define SECOND(a)                                                       \
  THIRD (a, 0), THIRD (a, 1), THIRD (a, 2), THIRD (a, 3), THIRD (a, 4), \
      THIRD (a, 5), THIRD (a, 6), THIRD (a, 7), THIRD (a, 8), THIRD (a, 9)

const guint32 pxl_four_digits[10000] = { SECOND (0), SECOND (1), SECOND (2),
  SECOND (3), SECOND (4), SECOND (5), SECOND (6), SECOND (7), SECOND (8),
  SECOND (9) };
