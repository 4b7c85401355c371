/* Most tracks just take their nearest spot. The others are rivals, and each of
 * those that can afford a spot at all needs a search.
 *
 * Searches that are far apart have nothing to do with each other. So many rivals
 * are sorted by their rows and taken in strips, which a team shares out. The
 * strips depend on the rivals alone, and so the answers do not depend on the
 * team. */
#include "assigner.h"

#include <string.h>

#include "choices.h"
#include "path-search.h"

#define NO_CLAIM G_MAXUINT32
/* A team shares the rivals out in blocks of so many, and then in strips of so
 * many. */
#define BLOCK_RIVALS 64
#define STRIP_RIVALS 128
/* So many rivals ahead, their claims are fetched. */
#define RIVALS_AHEAD 2

/* Returns how many rivals it has listed. */
static guint
grant_wishes (PxlMatcher *matcher, guint n_claims)
{
  guint32 *owners = matcher->owners.at;
  const PxlWish *wishes = matcher->wishes.at;
  PxlRank *rivals = matcher->rivals.at;
  guint n_rivals = 0;

  for (guint i = 0; i < n_claims; i++) {
    guint32 spot = wishes[i].spot, owner;

    if (spot == PXL_NO_SPOT)
      continue;
    owner = owners[spot];
    if (owner == PXL_MERGED ||
        wishes[i].rank < (owner == PXL_UNCLAIMED ? 0 : wishes[owner].rank)) {
      rivals[n_rivals++].index = i;
      continue;
    }
    if (owner != PXL_UNCLAIMED)
      rivals[n_rivals++].index = owner;
    owners[spot] = i;
  }
  return n_rivals;
}

/* Prices only rise, so a spot that is too dear at first stays so. */
static void
keep_affordable_choices (const PxlMatcher *matcher, guint32 index)
{
  PxlClaim *claim = &matcher->claims[index];
  PxlBid *bids = pxl_get_choices (matcher, index);
  guint8 n = 0;

  /* The prices come from the owners' claims, which other threads have written. */
  for (guint i = 0; i < claim->n_choices; i++) {
    guint32 owner = matcher->owners.at[bids[i].spot];

    PXL_PREFETCH_RECORD (&matcher->claims[owner < PXL_MERGED ? owner : index]);
  }
  for (guint i = 0; i < claim->n_choices; i++)
    if (matcher->owners.at[bids[i].spot] != PXL_MERGED &&
        bids[i].cost + pxl_find_first_price (matcher, bids[i].spot) < 0)
      bids[n++] = bids[i];
  claim->n_choices = n;
}

/* Many rivals need no search: they wait in a merged blob, or their own spot is
 * missing and they can afford no other. The rest get the row of their first
 * choice, to be sorted by. */
static void
list_choices_of_rivals (gpointer data, guint first, guint end)
{
  const PxlMatcher *matcher = data;
  PxlRank *rivals = matcher->rivals.at;
  PxlSpotGrid view = pxl_spot_grid_begin_view (&matcher->grid);

  for (guint k = first; k < end; k++) {
    guint32 index = rivals[k].index;
    PxlClaim *claim = &matcher->claims[index];

    if (k + RIVALS_AHEAD < end)
      PXL_PREFETCH_RECORD (&matcher->claims[rivals[k + RIVALS_AHEAD].index]);
    claim->is_merged = matcher->owners.at[claim->match.spot] == PXL_MERGED &&
        pxl_claim_waits_in (claim, &matcher->blobs[claim->match.spot]);
    claim->match = (PxlBid){ .spot = PXL_NO_SPOT };
    if (!claim->is_merged) {
      pxl_list_choices (matcher, &view, index);
      keep_affordable_choices (matcher, index);
    }
    if (claim->is_merged || claim->n_choices == 0)
      rivals[k].index = NO_CLAIM;
    else
      rivals[k].first = pxl_get_choices (matcher, index)->row;
  }
  pxl_spot_grid_end_view (&view);
}

/* The rivals by their rows. The first strip has @n_lacking fewer than the others. */
typedef struct
{
  const PxlMatcher *matcher;
  PxlRank *rivals;
  guint n_rivals, n_lacking;
} Strips;

/* A strip reaches from its first rival's row to that of the next strip's. Rivals
 * that are settled in it are struck out. */
static void
search_strip (gpointer data, guint first, guint end)
{
  const Strips *strips = data;
  PxlRank *rivals = strips->rivals;
  PxlStrip strip = { .view =
                         pxl_spot_grid_begin_view (&strips->matcher->grid) };

  first -= MIN (first, strips->n_lacking);
  end -= strips->n_lacking;
  strip.first_row = first > 0 ? rivals[first].first : 0;
  strip.end_row = end < strips->n_rivals ? rivals[end].first : G_MAXUINT;
  for (guint k = first; k < end; k++)
    if (rivals[k].index != NO_CLAIM &&
        pxl_path_search_add (strips->matcher, &strip, rivals[k].index))
      rivals[k].index = NO_CLAIM;
  pxl_spot_grid_end_view (&strip.view);
}

/* A search that crosses a strip's edge is tried again in strips that lie across
 * those edges, and at last in the whole frame. */
static void
search_all (const PxlMatcher *matcher, guint n_rivals)
{
  Strips strips = { matcher, matcher->rivals.at, n_rivals, 0 };

  if (n_rivals > STRIP_RIVALS) {
    strips.rivals = pxl_ranks_sort_by_first (strips.rivals, n_rivals);
    pxl_team_share (
        matcher->team, search_strip, &strips, n_rivals, STRIP_RIVALS);
    strips.n_lacking = STRIP_RIVALS / 2;
    pxl_team_share (matcher->team, search_strip, &strips,
        strips.n_lacking + n_rivals, STRIP_RIVALS);
    strips.n_lacking = 0;
  }
  search_strip (&strips, 0, n_rivals);
}

static void
clear_market (gpointer market, guint first, guint end)
{
  memset ((PxlMarket *) market + first, 0, (end - first) * sizeof (PxlMarket));
}

void
pxl_assign (PxlMatcher *matcher, guint n_claims)
{
  PxlRank *rivals = matcher->rivals.at;
  guint n_rivals = grant_wishes (matcher, n_claims), n_left = 0;

  pxl_team_share (
      matcher->team, list_choices_of_rivals, matcher, n_rivals, BLOCK_RIVALS);
  for (guint k = 0; k < n_rivals; k++) {
    rivals[n_left] = rivals[k];
    n_left += rivals[k].index != NO_CLAIM;
  }
  if (n_left == 0)
    return;
  pxl_team_share (matcher->team, clear_market, matcher->market.at,
      matcher->grid.n_spots, PXL_BLOCK_SPOTS);
  search_all (matcher, n_left);
}
