#include "numbers.h"

#include "digits.h"

static inline gchar *
put_short (gchar *to, guint32 number)
{
  guint64 digits = eight_digits (number);
  guint zeros = (guint) __builtin_ctzll (digits | (guint64) 1 << 56) / 8;

  put_digits (to, digits >> 8 * zeros);
  return to + 8 - zeros;
}

/* Most of a blob's whole numbers are below 10000, and need no division. */
static inline gchar *
put_four (gchar *to, guint32 number)
{
  guint32 digits = pxl_four_digits[number];
  guint zeros = (guint) __builtin_ctz (digits | 1u << 24) / 8;

  put_digits (to, digits >> 8 * zeros);
  return to + 4 - zeros;
}

static inline gchar *
put_eight (gchar *to, guint64 number)
{
  put_digits (to, eight_digits ((guint32) (number % 100000000)));
  return to + 8;
}

gchar *
pxl_put_unsigned (gchar *to, guint64 number)
{
  const guint64 e8 = 100000000;

  if (number < 10000)
    return put_four (to, (guint32) number);
  if (number < e8)
    return put_short (to, (guint32) number);
  if (number < e8 * e8)
    return put_eight (put_short (to, (guint32) (number / e8)), number);
  to = put_short (to, (guint32) (number / e8 / e8));
  return put_eight (put_eight (to, number / e8), number);
}

gchar *
pxl_put_signed (gchar *to, gint32 number)
{
  *to = '-';
  return pxl_put_unsigned (to + (number < 0), (guint64) ABS ((gint64) number));
}

gchar *
pxl_put_256ths (gchar *to, gint64 number)
{
  guint64 size = (guint64) ABS (number);
  guint64 decimals = eight_digits ((guint32) (size % 256) * (100000000 / 256));

  *to = '-';
  to = pxl_put_unsigned (to + (number < 0), size / 256);
  *to++ = '.';
  put_digits (to, decimals);
  return to + 8 - __builtin_clzll (decimals | 1) / 8;
}
