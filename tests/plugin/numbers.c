/* The encoder's own number formatting against printf's. */
#include <math.h>
#include <string.h>

#include "image.h"
#include "output/reals.h"

/* Nothing is written past the room that the header asks for. */
#define ASSERT_WRITES(put, number, expected)              \
  do {                                                    \
    g_autofree gchar *text = g_malloc (PXL_NUMBER_BYTES); \
    *put (text, number) = 0;                              \
    g_assert_cmpstr (text, ==, expected);                 \
  } while (0)

static void
check_integer (guint64 number)
{
  g_autofree gchar *plain = g_strdup_printf ("%" G_GUINT64_FORMAT, number);
  g_autofree gchar *with_sign = g_strdup_printf ("%d", (gint32) number);

  ASSERT_WRITES (pxl_put_unsigned, number, plain);
  ASSERT_WRITES (pxl_put_signed, (gint32) number, with_sign);
}

static void
integers_are_as_printf_writes_them (void)
{
  g_autoptr (GRand) rand = seeded_rand (50);

  check_integer (G_MAXUINT64);
  check_integer (1u << 31);
  for (guint64 power = 1, i = 0; i < 20; i++, power *= 10) {
    check_integer (power - 1);
    check_integer (power);
  }
  for (guint i = 0; i < rounds (200000); i++)
    check_integer (
        ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) >> i % 64);
}

/* Checks @number, its negative, and their neighbours. */
static void
check_real (gdouble number)
{
  for (guint i = 0; i < 6; i++) {
    gdouble near = i < 2 ? number : nextafter (number, i < 4 ? 0 : G_MAXDOUBLE);
    gdouble value = i % 2 ? -near : near;
    PxlReal real = { .number = value };
    gchar expected[64];

    g_ascii_formatd (
        expected, sizeof expected, "%.14g", value == 0 ? 0 : value);
    if (!strpbrk (expected, ".e"))
      g_strlcat (expected, ".0", sizeof expected);
    pxl_reals_prepare (&real, 1);
    ASSERT_WRITES (pxl_put_real, &real, expected);
  }
}

static void
reals_are_as_printf_writes_them (void)
{
  g_autoptr (GRand) rand = seeded_rand (51);

  check_real (0);
  check_real (G_MAXDOUBLE);
  for (gint exponent = -20; exponent < 20; exponent++) {
    check_real (pow (10, exponent));
    check_real (pow (10, exponent) * (1 - 5e-15));
  }
  for (guint i = 0; i < rounds (100000); i++) {
    gdouble scale = pow (10, g_rand_int_range (rand, -6, 7));

    check_real (g_rand_double (rand) * scale);
    /* Near a half of the last digit, and exactly on one, or with few digits. */
    check_real ((floor (g_rand_double (rand) * 1e14) + 0.5) / 1e14 * scale);
    check_real (ldexp (g_rand_int_range (rand, 0, 1 << 22), -(gint) (i % 28)));
  }
}

static void
q8_values_are_written_in_full (void)
{
  g_autoptr (GRand) rand = seeded_rand (52);

  for (gint i = -600; i < 20000; i++) {
    gint64 value =
        i < 600 ? i : (gint64) (gint32) g_rand_int (rand) * (1 << i % 21);
    gchar expected[64], *last;

    g_ascii_formatd (expected, sizeof expected, "%.8f", (gdouble) value / 256);
    for (last = strchr (expected, '.') + 8; *last == '0' && last[-1] != '.';)
      *last-- = '\0';
    ASSERT_WRITES (pxl_put_256ths, value, expected);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu/integers_are_as_printf_writes_them",
      integers_are_as_printf_writes_them);
  g_test_add_func (
      "/cpu/reals_are_as_printf_writes_them", reals_are_as_printf_writes_them);
  g_test_add_func (
      "/cpu/q8_values_are_written_in_full", q8_values_are_written_in_full);
  return g_test_run ();
}
