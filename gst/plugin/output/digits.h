/* Decimal digits, eight at a time in the bytes of a word. */
#pragma once

#include <glib.h>
#include <string.h>

#define EIGHT_ZEROS G_GUINT64_CONSTANT (0x3030303030303030)

/* The eight digits of @number, which is below 10^8, as the bytes 0 to 9. The
 * first digit is the lowest byte. It halves the number three times, and the
 * multiplications divide all parts at once, by 100 and then by 10. */
static inline guint64
eight_digits (guint32 number)
{
  guint64 fours = number / 10000 | (guint64) (number % 10000) << 32;
  guint64 hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
  guint64 twos = hundreds | (fours - 100 * hundreds) << 16;
  guint64 tens = twos * 103 >> 10 & 0x000f000f000f000f;

  return tens | (twos - 10 * tens) << 8;
}

/* The build allows little-endian hosts only. */
static inline void
put_digits (gchar *to, guint64 digits)
{
  digits += EIGHT_ZEROS;
  memcpy (to, &digits, sizeof digits);
}
