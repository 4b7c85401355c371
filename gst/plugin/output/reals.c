#include "reals.h"

#include <math.h>

#include "digits.h"

#define REAL_DIGITS 14
/* Reals from 10^LEAST_EXPONENT up to 10^5 are written without printf. */
#define LEAST_EXPONENT (-4)
#define NO_EXPONENT G_MININT

/* Those from 1 on are exact. The others are just above the true ones. */
static const gdouble powers_of_ten[] = { 1e-4, 1e-3, 1e-2, 1e-1, 1, 1e1, 1e2,
  1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
  1e17 };
#define TEN_TO(exponent) powers_of_ten[(exponent) -LEAST_EXPONENT]

/* Of the highest power of ten within @size. Three tenths of the exponent of two
 * is that, or one less. */
static inline gint
decimal_exponent (gdouble size)
{
  guint64 bits;
  gint guess;

  memcpy (&bits, &size, sizeof bits);
  guess = ((gint) (bits >> 52) - 1023) * 77 >> 8;
  return guess + (size >= TEN_TO (guess + 1));
}

/* The exact product, rounded to a whole number with ties to even. The product
 * in floating point lies on the same side of a half as the exact one, unless it
 * is that half; then its rounding error decides. */
static inline guint64
round_product (gdouble a, gdouble b)
{
  /* A double this large has no fraction, so adding it rounds. */
  const gdouble no_fraction = 0x1p52;
  gdouble product = a * b, rounded = product + no_fraction - no_fraction, error;

  if (G_UNLIKELY (fabs (rounded - product) == 0.5) &&
      (error = fma (a, b, -product)) != 0)
    rounded = product + copysign (0.5, error);
  return (guint64) (gint64) rounded;
}

/* Leaves the digits as one whole number in @real->head. */
static inline void
round_real (PxlReal *real)
{
  gdouble size = fabs (real->number);

  if (!(size >= TEN_TO (LEAST_EXPONENT) && size < TEN_TO (5))) {
    real->exponent = NO_EXPONENT;
    real->head = 0;
    return;
  }
  real->exponent = decimal_exponent (size);
  real->head = round_product (size, TEN_TO (REAL_DIGITS - 1 - real->exponent));
  if (G_UNLIKELY (real->head == (guint64) TEN_TO (REAL_DIGITS))) {
    real->head /= 10;
    real->exponent++;
  }
}

/* Each step has a loop of its own, since the processor overlaps only the work of
 * nearby rounds. */
void
pxl_reals_prepare (PxlReal *reals, gsize n)
{
  for (gsize i = 0; i < n; i++)
    round_real (&reals[i]);
  for (gsize i = 0; i < n; i++) {
    guint64 whole = reals[i].head;

    reals[i].head = eight_digits ((guint32) (whole / 1000000));
    reals[i].tail = eight_digits ((guint32) (whole % 1000000)) >> 16;
  }
}

static __attribute__ ((noinline)) gchar *
put_with_printf (gchar *to, gdouble number)
{
  if (number == 0)
    return g_stpcpy (to, "0.0");
  g_ascii_formatd (to, PXL_NUMBER_BYTES, "%.14g", number);
  return strpbrk (to, ".e") ? to + strlen (to)
                            : g_stpcpy (to + strlen (to), ".0");
}

/* How the first eight characters of a real are made from its first digits. A
 * table spares a branch on whether it is below 1, which for an angle is as good
 * as random. */
typedef struct
{
  /* The digits before the point stay where they are. Those after it move on by
   * so many places. */
  guint64 before, after;
  guint moved;
  /* A digit after the point is always written. */
  guint least_length;
  guint64 point;
} Layout;

#define BYTES_BELOW(place) (((guint64) 1 << 8 * (place)) - 1)
#define POINT_AT(place) ((guint64) ('0' - '.') << 8 * (place))
#define FRACTION(zeros)                          \
  {                                              \
    0, G_MAXUINT64, 2 + (zeros), 0, POINT_AT (1) \
  }
#define WHOLE(digits)                                                   \
  {                                                                     \
    BYTES_BELOW (digits), ~BYTES_BELOW ((digits) + 1), 1, (digits) + 2, \
        POINT_AT (digits)                                               \
  }
static const Layout layouts[] = { FRACTION (3), FRACTION (2), FRACTION (1),
  FRACTION (0), WHOLE (1), WHOLE (2), WHOLE (3), WHOLE (4), WHOLE (5),
  WHOLE (6) };

gchar *
pxl_put_real (gchar *to, const PxlReal *real)
{
  const guint64 head = real->head, tail = real->tail;
  const Layout *layout;
  guint n_digits;

  if (G_UNLIKELY (real->exponent == NO_EXPONENT))
    return put_with_printf (to, real->number);
  layout = &layouts[real->exponent - LEAST_EXPONENT];
  /* Zeros at the end are left out. */
  n_digits = tail ? 16 - (guint) __builtin_clzll (tail) / 8
                  : 8 - (guint) __builtin_clzll (head) / 8;
  *to = '-';
  to += signbit (real->number) != 0;
  put_digits (to + layout->moved, head);
  put_digits (to + layout->moved + 8, tail);
  put_digits (to,
      ((head & layout->before) | (head << 8 * layout->moved & layout->after)) -
          layout->point);
  return to + MAX (layout->moved + n_digits, layout->least_length);
}
