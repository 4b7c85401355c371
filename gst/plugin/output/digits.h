/* Decimal digits, eight at a time in the bytes of a word. */
#pragma once

#include <glib.h>
#include <string.h>

#define EIGHT_ZEROS G_GUINT64_CONSTANT (0x3030303030303030)

/* The four digits of each number, as the bytes 0 to 9. The first digit is the
 * lowest byte. */
extern const guint32 pxl_four_digits[10000];

/* The same for a @number below 10^8. */
static inline guint64
eight_digits (guint32 number)
{
  return pxl_four_digits[number / 10000] |
      (guint64) pxl_four_digits[number % 10000] << 32;
}

/* The build allows little-endian hosts only. */
static inline void
put_digits (gchar *to, guint64 digits)
{
  digits += EIGHT_ZEROS;
  memcpy (to, &digits, sizeof digits);
}
