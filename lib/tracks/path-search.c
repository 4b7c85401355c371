/* The Hungarian method, by shortest augmenting paths. Tracks are added one by
 * one. Each takes a spot, whose track takes another, until a spot is free or a
 * track goes without. Dijkstra's search finds the cheapest such chain. Spots
 * have prices that make each track's own spot its cheapest, so no link of a
 * chain is negative. A free spot has a price of 0. */
#include "path-search.h"

#include "choices.h"

#define MAX_OFFERS ((PXL_MAX_SEARCHED_SPOTS + 1) * PXL_MAX_CHOICES)
#define NO_OFFER G_MAXUINT

/* The cheapest chain so far that ends with a track taking @step's spot. */
typedef struct
{
  gdouble cost;
  PxlBid step;
  /* The offer of the spot that this track gives up, or NO_OFFER for the new
   * track. */
  guint before;
} Offer;

typedef struct
{
  const PxlMatcher *matcher;
  PxlStrip *strip;
  guint32 new_claim;
  /* Those before @n_settled are final. */
  Offer offers[MAX_OFFERS];
  guint n_offers, n_settled;
  /* The cheapest whole chain. Its spot is free, or PXL_NO_SPOT. */
  Offer end;
} Search;

static guint32
claim_after (const Search *search, guint offer)
{
  return offer == NO_OFFER
      ? search->new_claim
      : search->matcher->owners.at[search->offers[offer].step.spot];
}

static inline gdouble
price_of (const PxlMatcher *matcher, guint32 spot)
{
  PxlMarket *market = &matcher->market.at[spot];

  if (!market->is_priced)
    market->price = pxl_find_first_price (matcher, spot);
  market->is_priced = TRUE;
  return market->price;
}

/* A claim that got its spot without a search gets its choices here, and the cost
 * of its link. */
static const PxlClaim *
prepare_claim (const Search *search, guint32 index)
{
  const PxlMatcher *matcher = search->matcher;
  PxlClaim *claim = &matcher->claims[index];

  if (claim->n_choices == PXL_NOT_LISTED) {
    claim->match.cost = pxl_cost_at (matcher, claim, claim->match.cost,
        matcher->grid.spots[claim->match.spot].area);
    pxl_list_choices (matcher, &search->strip->view, index);
  }
  return claim;
}

static void
make_offer (Search *search, Offer offer)
{
  PxlMarket *market = &search->matcher->market.at[offer.step.spot];
  guint at = market->offer;

  /* An index from an earlier search is told by its spot. */
  if (at >= search->n_offers || search->offers[at].step.spot != offer.step.spot)
    search->offers[market->offer = search->n_offers++] = offer;
  else if (at >= search->n_settled && offer.cost < search->offers[at].cost)
    search->offers[at] = offer;
}

/* Tries each choice of the track that gives up the spot of @before, or of the
 * new track. FALSE if one that may be worth it is outside the strip. */
static gboolean
extend (Search *search, guint before)
{
  const PxlMatcher *matcher = search->matcher;
  guint32 index = claim_after (search, before);
  const PxlClaim *claim = prepare_claim (search, index);
  const PxlBid *bids = pxl_get_choices (matcher, index);
  /* That of the chain so far, without this track's link. */
  gdouble cost = before == NO_OFFER
      ? 0
      : search->offers[before].cost - claim->match.cost -
          matcher->market.at[search->offers[before].step.spot].price;

  if (cost < search->end.cost)
    search->end = (Offer){ cost, { .spot = PXL_NO_SPOT }, before };
  for (const PxlBid *bid = bids; bid < bids + claim->n_choices; bid++) {
    Offer offer = { cost + bid->cost, *bid, before };

    if (offer.cost >= search->end.cost)
      continue;
    if (bid->row < search->strip->first_row ||
        bid->row >= search->strip->end_row)
      return FALSE;
    if (matcher->owners.at[bid->spot] == PXL_MERGED)
      continue;
    offer.cost += price_of (matcher, bid->spot);
    if (offer.cost >= search->end.cost)
      continue;
    if (matcher->owners.at[bid->spot] == PXL_UNCLAIMED)
      search->end = offer;
    else
      make_offer (search, offer);
  }
  return TRUE;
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
  market[search->offers[best].step.spot].offer = best;
  market[cheapest.step.spot].offer = search->n_settled++;
  return TRUE;
}

static void
give_spot (const PxlMatcher *matcher, guint32 index, PxlBid bid)
{
  PxlClaim *claim = &matcher->claims[index];
  const PxlCentre *spot;

  claim->match = bid;
  if (bid.spot == PXL_NO_SPOT)
    return;
  spot = &matcher->grid.spots[bid.spot];
  matcher->owners.at[bid.spot] = index;
  pxl_claim_judge (
      claim, pxl_squared_distance (&claim->expected, &spot->place), spot->area);
}

/* Raises the prices, and moves each track of the cheapest chain to its new
 * spot. */
static void
conclude (Search *search)
{
  PxlMarket *market = search->matcher->market.at;
  gdouble limit = search->end.cost;

  /* A search that was cut short knows the costs only up to its last spot. */
  if (search->n_settled == PXL_MAX_SEARCHED_SPOTS && settle_cheapest (search))
    limit = search->offers[--search->n_settled].cost;
  for (guint i = 0; i < search->n_settled; i++)
    market[search->offers[i].step.spot].price +=
        MAX (limit - search->offers[i].cost, 0);
  for (const Offer *link = &search->end;;
       link = &search->offers[link->before]) {
    give_spot (search->matcher, claim_after (search, link->before), link->step);
    if (link->before == NO_OFFER)
      break;
  }
}

gboolean
pxl_path_search_add (const PxlMatcher *matcher, PxlStrip *strip, guint32 claim)
{
  Search search;

  search.matcher = matcher;
  search.strip = strip;
  search.new_claim = claim;
  search.n_offers = search.n_settled = 0;
  search.end = (Offer){ G_MAXDOUBLE, { .spot = PXL_NO_SPOT }, NO_OFFER };
  if (!extend (&search, NO_OFFER))
    return FALSE;
  while (search.n_settled < PXL_MAX_SEARCHED_SPOTS && settle_cheapest (&search))
    if (!extend (&search, search.n_settled - 1))
      return FALSE;
  conclude (&search);
  return TRUE;
}
