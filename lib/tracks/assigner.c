/* The Hungarian method, by shortest augmenting paths. Tracks are added one by
 * one. Each takes a blob, whose track takes another, until a blob is free or a
 * track goes without. Dijkstra's search finds the cheapest such chain. Blobs
 * have prices that make each track's own blob its cheapest, so no link of a
 * chain is negative. A free blob has a price of 0, so most tracks just take
 * their nearest. */
#include "assigner.h"

#include <string.h>

/* No step in the largest frame has a square as large as this. */
#define MAX_PENALTY 0x1p34
#define MAX_OFFERS ((PXL_MAX_SEARCHED_BLOBS + 1) * PXL_MAX_CHOICES)
#define NO_OFFER G_MAXUINT

/* The cheapest chain so far that ends with a track taking @step's blob. */
typedef struct
{
  gdouble cost;
  PxlNeighbour step;
  /* The offer of the blob that this track gives up, or NO_OFFER for the new
   * track. */
  guint before;
} Offer;

typedef struct
{
  PxlMatcher *matcher;
  PxlClaim *claims;
  gdouble reach, penalty;
  guint32 new_claim;
  /* Those before @n_settled are final. */
  Offer offers[MAX_OFFERS];
  guint n_offers, n_settled;
  /* The cheapest whole chain. Its blob is free, or PXL_NO_BLOB. */
  Offer end;
} Search;

static guint32
claim_after (const Search *search, guint offer)
{
  return offer == NO_OFFER
      ? search->new_claim
      : search->matcher->owners.at[search->offers[offer].step.blob];
}

static const PxlNeighbour *
choices_of (const Search *search, guint32 index)
{
  PxlClaim *claim = &search->claims[index];
  PxlNeighbour *nearest = search->matcher->choices.at[index].nearest;

  if (claim->n_refusals == 0)
    pxl_blob_grid_find_several (&search->matcher->grid, claim->x, claim->y,
        search->reach, nearest, PXL_MAX_CHOICES);
  claim->n_refusals = 1;
  return nearest;
}

static void
make_offer (Search *search, Offer offer)
{
  PxlMarket *market = &search->matcher->market.at[offer.step.blob];
  guint at = market->offer;

  /* An index from an earlier search is told by its blob. */
  if (at >= search->n_offers || search->offers[at].step.blob != offer.step.blob)
    search->offers[market->offer = search->n_offers++] = offer;
  else if (at >= search->n_settled && offer.cost < search->offers[at].cost)
    search->offers[at] = offer;
}

/* Tries each choice of the track that gives up the blob of @before. Its chain
 * so far costs @cost, leaving out the track's own step. */
static void
extend (Search *search, guint before, gdouble cost)
{
  const PxlMatcher *matcher = search->matcher;
  const PxlNeighbour *choices =
      choices_of (search, claim_after (search, before));

  if (cost + search->penalty < search->end.cost)
    search->end = (Offer){ cost + search->penalty, { 0, PXL_NO_BLOB }, before };
  for (guint i = 0; i < PXL_MAX_CHOICES && choices[i].blob != PXL_NO_BLOB;
       i++) {
    Offer offer = { cost + choices[i].squared_distance +
          matcher->market.at[choices[i].blob].price,
      choices[i], before };

    if (offer.cost >= search->end.cost)
      continue;
    if (matcher->owners.at[choices[i].blob] == PXL_UNCLAIMED)
      search->end = offer;
    else
      make_offer (search, offer);
  }
}

/* Makes the cheapest open offer final. FALSE if none can lead to a better
 * end. */
static gboolean
settle_cheapest (Search *search)
{
  PxlMarket *market = search->matcher->market.at;
  guint place = search->n_settled, best = place;
  Offer cheapest;

  for (guint i = place + 1; i < search->n_offers; i++)
    best = search->offers[i].cost < search->offers[best].cost ? i : best;
  if (best == search->n_offers || search->offers[best].cost >= search->end.cost)
    return FALSE;
  cheapest = search->offers[best];
  search->offers[best] = search->offers[place];
  search->offers[place] = cheapest;
  market[search->offers[best].step.blob].offer = best;
  market[cheapest.step.blob].offer = search->n_settled++;
  return TRUE;
}

static void
add_claim (Search *search, guint32 index)
{
  PxlMarket *market = search->matcher->market.at;
  gdouble limit;

  search->new_claim = index;
  search->n_offers = search->n_settled = 0;
  search->end.cost = G_MAXDOUBLE;
  extend (search, NO_OFFER, 0);
  while (
      search->n_settled < PXL_MAX_SEARCHED_BLOBS && settle_cheapest (search)) {
    const Offer *last = &search->offers[search->n_settled - 1];

    extend (search, search->n_settled - 1,
        last->cost - market[last->step.blob].price -
            search->claims[claim_after (search, search->n_settled - 1)]
                .match.squared_distance);
  }

  /* A search that was cut short knows the costs only up to its last blob. */
  limit = search->end.cost;
  if (search->n_settled == PXL_MAX_SEARCHED_BLOBS && settle_cheapest (search))
    limit = search->offers[--search->n_settled].cost;
  for (guint i = 0; i < search->n_settled; i++)
    market[search->offers[i].step.blob].price +=
        MAX (limit - search->offers[i].cost, 0);
  for (const Offer *link = &search->end;;
       link = &search->offers[link->before]) {
    guint32 claim = claim_after (search, link->before);

    search->claims[claim].match = link->step;
    if (link->step.blob != PXL_NO_BLOB)
      search->matcher->owners.at[link->step.blob] = claim;
    if (link->before == NO_OFFER)
      break;
  }
}

gboolean
pxl_assign_least_squares (
    PxlMatcher *matcher, PxlClaim *claims, guint n_claims, gdouble reach)
{
  Search search = { matcher, claims, reach,
    .penalty = MIN (reach * reach, MAX_PENALTY) };
  guint32 *owners = matcher->owners.at;

  if (!PXL_RESERVE (&matcher->market.scratch, PxlMarket, matcher->grid.n_blobs))
    return FALSE;
  memset (matcher->market.at, 0,
      matcher->grid.n_blobs * sizeof *matcher->market.at);
  /* Those that can have their nearest blob go first, since they need no
   * search. */
  for (guint i = 0; i < n_claims; i++)
    if (claims[i].match.blob != PXL_NO_BLOB &&
        (owners[claims[i].match.blob] == PXL_UNCLAIMED ||
            claims[i].match.squared_distance <
                claims[owners[claims[i].match.blob]].match.squared_distance))
      owners[claims[i].match.blob] = i;
  for (guint i = 0; i < n_claims; i++)
    if (claims[i].match.blob != PXL_NO_BLOB &&
        owners[claims[i].match.blob] != i)
      add_claim (&search, i);
  return TRUE;
}
