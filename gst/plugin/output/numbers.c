#include "numbers.h"

#include <math.h>
#include <string.h>

#define REAL_DIGITS 14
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

static inline gchar *
put_short (gchar *to, guint32 number)
{
  guint64 digits = eight_digits (number);
  guint zeros = (guint) __builtin_ctzll (digits | (guint64) 1 << 56) / 8;

  put_digits (to, digits >> 8 * zeros);
  return to + 8 - zeros;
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

static gchar *
put_with_printf (gchar *to, gdouble number)
{
  g_ascii_formatd (to, PXL_NUMBER_BYTES, "%.14g", number);
  return strpbrk (to, ".e") ? to + strlen (to)
                            : g_stpcpy (to + strlen (to), ".0");
}

/* The exact product, rounded to a whole number with ties to even. The product
 * in floating point lies on the same side of a half as the exact one, unless it
 * is that half; then its rounding error decides. */
static inline guint64
round_product (gdouble a, gdouble b)
{
  gdouble product = a * b, error;
  gint64 twice = (gint64) (2 * product);

  if (G_LIKELY ((gdouble) (twice | 1) != 2 * product))
    return (guint64) (twice + 1) / 2;
  error = fma (a, b, -product);
  return (guint64) twice / 2 + (error > 0 || (error == 0 && twice / 2 % 2));
}

gchar *
pxl_put_real (gchar *to, gdouble number)
{
  /* Those from 1 on are exact. The others are just above the true ones. */
  static const gdouble powers[] = { 1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2, 1e3,
    1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17 };
  const gdouble *power = powers + 4;
  gdouble size = fabs (number);
  gint exponent = -4, n_digits;
  guint64 scaled, head, tail;

  if (size == 0)
    return g_stpcpy (to, "0.0");
  if (!(size >= 1e-4 && size < 1e5))
    return put_with_printf (to, number);
  for (gint i = -3; i < 5; i++)
    exponent += size >= power[i];
  scaled = round_product (size, power[REAL_DIGITS - 1 - exponent]);
  if (scaled == (guint64) power[REAL_DIGITS]) {
    scaled /= 10;
    exponent++;
  }

  /* The first six digits and the last eight, less any zeros at the end. */
  head = eight_digits ((guint32) (scaled / 100000000)) >> 16;
  tail = eight_digits ((guint32) (scaled % 100000000));
  n_digits = tail ? REAL_DIGITS - __builtin_clzll (tail) / 8
                  : 8 - __builtin_clzll (head) / 8;
  *to = '-';
  to += number < 0;
  if (exponent < 0) {
    put_digits (to, 0);
    to[1] = '.';
    to += 1 - exponent;
    put_digits (to, head);
    put_digits (to + 6, tail);
    return to + n_digits;
  }
  put_digits (to, head);
  to[exponent + 1] = '.';
  put_digits (to + exponent + 2, head >> 8 * (exponent + 1));
  put_digits (to + 7, tail);
  return to + 1 + MAX (n_digits, exponent + 2);
}
