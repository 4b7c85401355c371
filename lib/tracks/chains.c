#include "chains.h"

#include <math.h>

#include "glance.h"

/* How many spots of the frame before are tried as a chain's last but one. */
#define N_FIRST_STEPS 3
/* A chain is taken if chance makes one as good in this share of the frames. One
 * false chain of long steps can spoil a whole diffusion constant. */
#define CHANCE_LIMIT 1e-6
/* A chain ends at a spot whose error would hold so many by chance. */
#define WIDEST_ERROR 0.25
/* In square pixels. No line is straighter than this. */
#define LEAST_SQUARED_ERROR 0.01

/* NULL if there is no memory. */
static PxlSpotGrid *
grid_of (PxlLeftovers *frame)
{
  if (!frame->has_grid)
    frame->has_grid =
        pxl_spot_grid_fill (&frame->grid, frame->spots.at, frame->n_spots);
  return frame->has_grid ? &frame->grid : NULL;
}

/* How many leftovers of a frame lie within this distance of a place by
 * chance. */
static gdouble
count_by_chance (
    const PxlChainSearch *search, guint frame, gdouble squared_distance)
{
  return pxl_volume_within (
             squared_distance + LEAST_SQUARED_ERROR, search->n_axes) *
      search->frames[frame].n_spots / search->volume;
}

/* Where the spot before a chain's earliest one is expected. */
static PxlPlace
look_back (const PxlChainSearch *search, const PxlChain *chain)
{
  const PxlLeftovers *next = &search->frames[chain->length];
  const PxlPlace *earliest =
      &next[-1].spots.at[chain->spots[chain->length - 1]].place;
  const PxlPlace *later =
      &next[-2].spots.at[chain->spots[chain->length - 2]].place;
  gfloat ratio = (next->time - next[-1].time) / (next[-1].time - next[-2].time);

  return chain->flies
      ? pxl_place_after (earliest, pxl_step_between (later, earliest) * ratio)
      : *earliest;
}

/* Follows a chain of two spots back in time, and keeps it in @best wherever
 * chance is less likely to make it than *@least_chance.
 *
 * Each error holds some spots by chance. That n such counts add up to as little
 * as s has a probability of s^n / n!. The @first_step is one more error of a
 * walk, but for a flight it is a coincidence of its own. */
static void
follow_back (const PxlChainSearch *search, PxlChain chain, gdouble first_step,
    PxlChain *best, gdouble *least_chance)
{
  gdouble sum = chain.flies ? 0 : first_step, factorial = 1;
  guint n_errors = !chain.flies;
  PxlSpotGrid *grid;

  while (chain.length < search->n_frames &&
      (grid = grid_of (&search->frames[chain.length]))) {
    PxlPlace expected = look_back (search, &chain);
    PxlNeighbour nearest =
        pxl_spot_grid_find_nearest (grid, &expected, G_MAXFLOAT, NULL);
    gdouble error = count_by_chance (
                search, chain.length, nearest.squared_distance),
            chance;

    if (error > WIDEST_ERROR)
      return;
    chain.spots[chain.length++] = nearest.spot;
    sum += error;
    factorial *= ++n_errors;
    chance = (chain.flies ? first_step : 1) * pow (sum, n_errors) / factorial;
    if (chance < *least_chance) {
      *least_chance = chance;
      *best = chain;
    }
  }
}

PxlChain
pxl_chain_find (const PxlChainSearch *search, guint32 spot)
{
  gdouble least_chance = CHANCE_LIMIT / search->frames[0].n_spots;
  PxlSpotGrid *grid = grid_of (&search->frames[1]);
  PxlNeighbour steps[N_FIRST_STEPS];
  PxlChain best = { .length = 0 };

  if (!grid)
    return best;
  pxl_spot_grid_find_several (grid, &search->frames[0].spots.at[spot].place,
      G_MAXFLOAT, steps, N_FIRST_STEPS);
  for (guint i = 0; i < N_FIRST_STEPS && steps[i].spot != PXL_NO_SPOT; i++) {
    gdouble step = count_by_chance (search, 1, steps[i].squared_distance);

    follow_back (search, (PxlChain){ { spot, steps[i].spot }, 2, TRUE }, step,
        &best, &least_chance);
    if (step <= WIDEST_ERROR)
      follow_back (search, (PxlChain){ { spot, steps[i].spot }, 2, FALSE },
          step, &best, &least_chance);
  }
  return best;
}

void
pxl_leftovers_clear (PxlLeftovers *self)
{
  pxl_scratch_clear (&self->spots);
  pxl_spot_grid_clear (&self->grid);
}
