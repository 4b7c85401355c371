/* The search for near spots and the assignment, against trying everything. */
#include "tracks/glance.h"
#include "tracks/matcher.h"

#include "image.h"

#define UNIFORM(low, high) g_rand_double_range (rand, low, high)
#define ONE_IN(n) (g_rand_int_range (rand, 0, n) == 0)

static gdouble
distance_between (PxlPlace a, PxlPlace b)
{
  return sqrt (pow (a.x - b.x, 2) + pow (a.y - b.y, 2) + pow (a.z - b.z, 2));
}

static PxlPlace
random_place (GRand *rand, PxlPlace sides)
{
  return (PxlPlace){ UNIFORM (0, 1) * sides.x, UNIFORM (0, 1) * sides.y,
    UNIFORM (0, 1) * sides.z };
}

static int
by_value (const void *first, const void *second)
{
  gdouble a = *(const gdouble *) first, b = *(const gdouble *) second;

  return (a > b) - (a < b);
}

/* The spots fill anything from a thin line to a box, and most may lie in a
 * clump. */
static void
the_grid_finds_the_nearest_spots (void)
{
  g_autoptr (GRand) rand = seeded_rand (1);
  PxlSpotGrid grid = { 0 };

  for (guint round = 0; round < 30 + rounds (200); round++) {
    guint n = (guint) exp (UNIFORM (0, log (600)));
    PxlPlace sides = { exp (UNIFORM (0, 9)), exp (UNIFORM (0, 9)),
      ONE_IN (2) ? 0 : exp (UNIFORM (0, 9)) };
    PxlPlace clump = ONE_IN (2) ? sides : (PxlPlace){ 3, 3, MIN (sides.z, 3) };
    PxlCentre spots[600];
    gdouble distances[600];

    for (guint i = 0; i < n; i++)
      spots[i] =
          (PxlCentre){ random_place (rand, i % 8 ? clump : sides), 0, i };
    g_assert_true (pxl_spot_grid_fill (&grid, spots, n));
    for (guint search = 0; search < 20; search++) {
      PxlPlace from = random_place (rand, search % 2 ? clump : sides);
      gdouble reach = exp (UNIFORM (0, 11)), clearance;
      PxlNeighbour found[PXL_MAX_CHOICES];

      from.x -= ONE_IN (4) ? sides.x : 0;
      for (guint i = 0; i < n; i++)
        distances[i] = distance_between (from, spots[i].place);
      qsort (distances, n, sizeof *distances, by_value);
      pxl_spot_grid_find_several (&grid, &from, reach, found, PXL_MAX_CHOICES);
      g_assert_cmpuint (
          pxl_spot_grid_find_nearest (&grid, &from, reach, &clearance).spot, ==,
          found[0].spot);
      g_assert_true (n < 2 || sqrt (clearance) <= distances[1] + 1e-9);
      for (guint i = 0; i < PXL_MAX_CHOICES; i++)
        if (i < n && distances[i] <= reach)
          g_assert_cmpfloat (
              distance_between (from, spots[found[i].spot].place), ==,
              distances[i]);
        else
          g_assert_cmpuint (found[i].spot, ==, PXL_NO_SPOT);
    }
  }
  pxl_spot_grid_clear (&grid);
}

/* What a link is worth by docs/methods.md, or a large loss if it is not
 * allowed. */
static gdouble
naive_gain (
    const PxlMatcher *matcher, const PxlClaim *claim, const PxlCentre *spot)
{
  gdouble distance = distance_between (claim->expected, spot->place);
  gdouble base = 1 + distance * distance / (4 * claim->variance);
  gdouble mismatch = fmaxf (claim->area, spot->area) /
      (2 * fminf (claim->area, spot->area) + 24);
  gdouble odds = claim->odds * (0.97 * pow (base, -3) + 0.03 * pow (base, -2)) /
      pow (fmax (mismatch, 1), 3);

  if (matcher->max_distance == 0)
    return log (odds);
  if (distance > matcher->max_distance)
    return -1e9;
  return matcher->uses_least_squares
      ? pow (matcher->max_distance, 2) - distance * distance
      : log (1 + odds);
}

/* Claim by claim, it keeps the best total for each set of spots that are
 * taken. */
static gdouble
naive_best_gain (
    const PxlMatcher *matcher, const PxlClaim *claims, guint n_claims)
{
  guint n_spots = matcher->grid.n_spots, all = (1u << n_spots) - 1;
  gdouble best[1 << PXL_MAX_CHOICES] = { 0 };

  for (guint i = 0; i < n_claims; i++) {
    gdouble gains[PXL_MAX_CHOICES];

    for (guint spot = 0; spot < n_spots; spot++)
      gains[spot] =
          naive_gain (matcher, &claims[i], &matcher->grid.spots[spot]);
    for (guint set = all; set > 0; set--)
      for (guint spot = 0; spot < n_spots; spot++)
        if (set >> spot & 1)
          best[set] = fmax (best[set], best[set ^ 1u << spot] + gains[spot]);
  }
  return best[all];
}

static void
rivals_get_the_best_assignment (void)
{
  g_autoptr (GRand) rand = seeded_rand (2);
  PxlMatcher matcher = { 0 };

  for (guint round = 0; round < 300 + rounds (3000); round++) {
    guint n_spots = (guint) g_rand_int_range (rand, 0, PXL_MAX_CHOICES + 1);
    guint n_claims = (guint) g_rand_int_range (rand, 0, 13);
    PxlPlace sides = { UNIFORM (1, 40), UNIFORM (1, 40), ONE_IN (2) ? 0 : 10 };
    gdouble largest_area = ONE_IN (2) ? 20 : 400, gain = 0;
    PxlCentre spots[PXL_MAX_CHOICES];
    PxlClaim claims[12];

    for (guint i = 0; i < n_spots; i++)
      spots[i] = (PxlCentre){ random_place (rand, sides),
        (gfloat) UNIFORM (0, largest_area), i };
    for (guint i = 0; i < n_claims; i++)
      claims[i] = (PxlClaim){ .expected = random_place (rand, sides),
        .variance = (gfloat) exp (UNIFORM (-2, 4)),
        .odds = (gfloat) exp (UNIFORM (-1, 16)),
        .area = (gfloat) UNIFORM (0, largest_area) };
    for (guint i = 0; i < n_claims; i++)
      claims[i].reach = pxl_reach_of (claims[i].odds, claims[i].variance, 100);
    matcher.max_distance = round % 3 ? UNIFORM (2, 30) : 0;
    matcher.uses_least_squares = round % 3 == 2;
    g_assert_true (pxl_spot_grid_fill (&matcher.grid, spots, n_spots));
    g_assert_true (pxl_matcher_run (&matcher, claims, n_claims, NULL));
    for (guint i = 0; i < n_claims; i++) {
      if (claims[i].match.spot == PXL_NO_SPOT)
        continue;
      g_assert_cmpuint (matcher.owners.at[claims[i].match.spot], ==, i);
      gain += naive_gain (&matcher, &claims[i], &spots[claims[i].match.spot]);
    }
    g_assert_cmpfloat_with_epsilon (
        gain, naive_best_gain (&matcher, claims, n_claims), 1e-4);
  }
  pxl_matcher_clear (&matcher);
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (the_grid_finds_the_nearest_spots);
  ADD (rivals_get_the_best_assignment);
  return g_test_run ();
}
