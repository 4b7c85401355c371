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
naive_best_gain (const PxlMatcher *matcher, const PxlClaim *claims,
    guint n_claims, const PxlCentre *spots, guint n_spots)
{
  guint all = (1u << n_spots) - 1;
  gdouble best[1 << PXL_MAX_CHOICES] = { 0 };

  for (guint i = 0; i < n_claims; i++) {
    gdouble gains[PXL_MAX_CHOICES];

    for (guint spot = 0; spot < n_spots; spot++)
      gains[spot] = naive_gain (matcher, &claims[i], &spots[spot]);
    for (guint set = all; set > 0; set--)
      for (guint spot = 0; spot < n_spots; spot++)
        if (set >> spot & 1)
          best[set] = fmax (best[set], best[set ^ 1u << spot] + gains[spot]);
  }
  return best[all];
}

#define MAX_GROUP_CLAIMS 12
/* No claim reaches so far. */
#define GROUPS_APART 200

/* Groups of claims and spots side by side. Each starts where the last ends. */
typedef struct
{
  guint n_groups, n_columns;
  guint *first_claims, *first_spots;
  PxlClaim *claims;
  PxlCentre *spots;
} Groups;

static void
add_group (Groups *self, GRand *rand)
{
  guint group = self->n_groups++;
  PxlPlace sides = { UNIFORM (1, 40), UNIFORM (1, 40), ONE_IN (2) ? 0 : 10 };
  guint column = group % self->n_columns, row = group / self->n_columns;
  PxlVector corner = { (gfloat) (column * GROUPS_APART),
    (gfloat) (row * GROUPS_APART + UNIFORM (0, 40)) };
  gdouble largest_area = ONE_IN (2) ? 20 : 400;

  self->first_spots[group + 1] = self->first_spots[group] +
      (guint) g_rand_int_range (rand, 0, PXL_MAX_CHOICES + 1);
  self->first_claims[group + 1] = self->first_claims[group] +
      (guint) g_rand_int_range (rand, 0, MAX_GROUP_CLAIMS + 1);
  for (guint i = self->first_spots[group]; i < self->first_spots[group + 1];
       i++) {
    PxlPlace place = random_place (rand, sides);

    self->spots[i] = (PxlCentre){ pxl_place_after (&place, corner),
      (gfloat) UNIFORM (0, largest_area), i };
  }
  for (guint i = self->first_claims[group]; i < self->first_claims[group + 1];
       i++) {
    PxlPlace place = random_place (rand, sides);
    PxlClaim *claim = &self->claims[i];

    *claim = (PxlClaim){ .expected = pxl_place_after (&place, corner),
      .variance = (gfloat) exp (UNIFORM (-2, 4)),
      .odds = (gfloat) exp (UNIFORM (-1, 16)),
      .area = (gfloat) UNIFORM (0, largest_area) };
    claim->reach = pxl_reach_of (claim->odds, claim->variance, 100);
  }
}

static void
check_group (const PxlMatcher *matcher, const Groups *groups, guint group)
{
  guint first = groups->first_claims[group],
        end = groups->first_claims[group + 1];
  guint first_spot = groups->first_spots[group];
  gdouble gain = 0;

  for (guint i = first; i < end; i++) {
    guint32 spot = groups->claims[i].match.spot;

    if (spot == PXL_NO_SPOT)
      continue;
    g_assert_cmpuint (matcher->owners.at[spot], ==, i);
    g_assert_cmpfloat_with_epsilon (sqrtf (groups->claims[i].error),
        distance_between (
            groups->claims[i].expected, groups->spots[spot].place),
        1e-4);
    gain += naive_gain (matcher, &groups->claims[i], &groups->spots[spot]);
  }
  g_assert_cmpfloat_with_epsilon (gain,
      naive_best_gain (matcher, groups->claims + first, end - first,
          groups->spots + first_spot,
          groups->first_spots[group + 1] - first_spot),
      1e-4);
}

static void
check_assignments (guint n_rounds, gsize n_groups, PxlTeam *team)
{
  g_autoptr (GRand) rand = seeded_rand (2);
  g_autofree guint *first_claims = g_new0 (guint, n_groups + 1);
  g_autofree guint *first_spots = g_new0 (guint, n_groups + 1);
  g_autofree PxlClaim *claims = g_new (PxlClaim, n_groups * MAX_GROUP_CLAIMS);
  g_autofree PxlCentre *spots = g_new (PxlCentre, n_groups * PXL_MAX_CHOICES);
  PxlMatcher matcher = { .team = team };

  for (guint round = 0; round < n_rounds; round++) {
    Groups groups = { 0, round % 2 ? 16 : 128, first_claims, first_spots,
      claims, spots };

    while (groups.n_groups < n_groups)
      add_group (&groups, rand);
    matcher.max_distance = round % 3 ? UNIFORM (2, 30) : 0;
    matcher.uses_least_squares = round % 3 == 2;
    g_assert_true (
        pxl_spot_grid_fill (&matcher.grid, spots, first_spots[n_groups]));
    g_assert_true (
        pxl_matcher_run (&matcher, claims, first_claims[n_groups], NULL));
    for (guint group = 0; group < n_groups; group++)
      check_group (&matcher, &groups, group);
  }
  pxl_matcher_clear (&matcher);
}

static void
rivals_get_the_best_assignment (void)
{
  check_assignments (300 + rounds (3000), 1, NULL);
}

/* So many are searched in strips, whose edges cut through groups. With many
 * groups abreast, some searches fit no strip. */
static void
many_rivals_get_the_best_assignment (void)
{
  PxlTeam *team = pxl_team_new (3);

  check_assignments (6 + rounds (30), 500, team);
  pxl_team_free (team);
}

#define ADD(test) g_test_add_func ("/cpu/" #test, test)

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ADD (the_grid_finds_the_nearest_spots);
  ADD (rivals_get_the_best_assignment);
  ADD (many_rivals_get_the_best_assignment);
  return g_test_run ();
}
