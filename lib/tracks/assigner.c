/* The Hungarian method, by shortest augmenting paths. Tracks are added one by
 * one. Each takes a spot, whose track takes another, until a spot is free or a
 * track goes without. Dijkstra's search finds the cheapest such chain. Spots
 * have prices that make each track's own spot its cheapest, so no link of a
 * chain is negative. A free spot has a price of 0, so most tracks just take
 * their nearest. */
#include "assigner.h"

#include <string.h>

/* No step in the largest frame has a square as large as this. A larger number
 * would round the squares away. */
#define MAX_SQUARE 0x1p34
#define MAX_OFFERS ((PXL_MAX_SEARCHED_SPOTS + 1) * PXL_MAX_CHOICES)
#define NO_OFFER G_MAXUINT
#define NO_CLAIM G_MAXUINT32
/* A team shares the rivals out in blocks of so many. */
#define BLOCK_RIVALS 64
#define RIVALS_AHEAD 32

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
  PxlMatcher *matcher;
  PxlClaim *claims;
  guint n_rivals;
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
cost_at (const PxlMatcher *matcher, const PxlClaim *claim,
    gdouble squared_distance, gfloat area)
{
  gfloat odds;

  if (matcher->uses_least_squares)
    return squared_distance -
        MIN (matcher->max_distance * matcher->max_distance, MAX_SQUARE);
  odds = pxl_claim_odds_at (claim, (gfloat) squared_distance, area);
  return matcher->max_distance > 0 ? -log1pf (odds)
      : odds > 1                   ? -logf (odds)
                                   : 0;
}

static inline gdouble
cost_of (const PxlMatcher *matcher, const PxlClaim *claim, PxlNeighbour to)
{
  return cost_at (
      matcher, claim, to.squared_distance, matcher->grid.spots[to.spot].area);
}

/* A spot that went to its nearest track starts at the least that the track would
 * lose by leaving it. That keeps far rivals from searching in vain. */
static inline gdouble
find_first_price (const Search *search, guint32 spot)
{
  const PxlMatcher *matcher = search->matcher;
  const PxlClaim *owner;
  gdouble next, own;

  if (matcher->owners.at[spot] == PXL_UNCLAIMED)
    return 0;
  owner = &search->claims[matcher->owners.at[spot]];
  next = MIN (cost_at (matcher, owner, owner->clearance, owner->area), 0);
  own = cost_at (matcher, owner, owner->match.cost, owner->area);
  return MAX (next - own, 0);
}

/* Any number of threads may ask this while none sets a price. */
static inline gdouble
look_up_price (const Search *search, guint32 spot)
{
  const PxlMatcher *matcher = search->matcher;
  const PxlMarket *market = &matcher->market.at[spot];

  return market->is_priced ? market->price : find_first_price (search, spot);
}

static inline gdouble
price_of (const Search *search, guint32 spot)
{
  PxlMarket *market = &search->matcher->market.at[spot];

  market->price = look_up_price (search, spot);
  market->is_priced = TRUE;
  return market->price;
}

/* Fills @bids with the spots that @claim prefers to none, and returns their
 * number. */
static guint
list_choices (const PxlMatcher *matcher, PxlSpotGrid *grid,
    const PxlClaim *claim, PxlBid *bids)
{
  PxlNeighbour nearest[PXL_MAX_CHOICES];
  guint n = 0;

  pxl_spot_grid_find_several (grid, &claim->expected,
      pxl_matcher_get_reach (matcher, claim), nearest, PXL_MAX_CHOICES);
  for (guint i = 0; i < PXL_MAX_CHOICES && nearest[i].spot != PXL_NO_SPOT;
       i++) {
    bids[n] = (PxlBid){ cost_of (matcher, claim, nearest[i]), nearest[i].spot };
    n += bids[n].cost < 0 && matcher->owners.at[bids[n].spot] != PXL_MERGED;
  }
  return n;
}

/* Returns the room that the @n choices then take. */
static guint
end_choices (PxlBid *bids, guint n)
{
  if (n < PXL_MAX_CHOICES)
    bids[n++].spot = PXL_NO_SPOT;
  return n;
}

/* Most rivals are tracks whose own spot is missing, and which can afford no other.
 * Prices only rise, so that is settled here, by many threads at once. */
static void
list_choices_of_rivals (gpointer data, guint first, guint end)
{
  const Search *search = data;
  const PxlMatcher *matcher = search->matcher;
  PxlSpotGrid view = pxl_spot_grid_begin_view (&matcher->grid);

  for (guint k = first; k < end; k++) {
    PxlClaim *claim = &search->claims[matcher->rivals.at[k]];
    PxlBid *bids = matcher->choices.at + (gsize) k * PXL_MAX_CHOICES;
    guint32 nearest = claim->match.spot;
    guint n, n_affordable = 0;

    if (k + 2 < end)
      __builtin_prefetch (&search->claims[matcher->rivals.at[k + 2]].expected);
    claim->is_merged = matcher->owners.at[nearest] == PXL_MERGED &&
        pxl_claim_waits_in (claim, &matcher->blobs[nearest]);
    n = claim->is_merged ? 0 : list_choices (matcher, &view, claim, bids);
    for (guint i = 0; i < n; i++)
      if (bids[i].cost + find_first_price (search, bids[i].spot) < 0)
        bids[n_affordable++] = bids[i];
    end_choices (bids, n_affordable);
    claim->choices = k * PXL_MAX_CHOICES;
    claim->match = (PxlBid){ 0, PXL_NO_SPOT };
    if (n_affordable == 0)
      matcher->rivals.at[k] = NO_CLAIM;
  }
  pxl_spot_grid_end_view (&view);
}

/* For a claim that has its spot without a search, which gets its cost here too.
 * Returns the room that they take. */
static guint
list_choices_of_owner (
    const PxlMatcher *matcher, PxlSpotGrid *grid, PxlClaim *claim, guint32 at)
{
  PxlBid *bids = matcher->choices.at + at;

  claim->choices = at;
  claim->match.cost = cost_of (
      matcher, claim, (PxlNeighbour){ claim->match.cost, claim->match.spot });
  return end_choices (bids, list_choices (matcher, grid, claim, bids));
}

/* Adds the owners of the spots that the rivals want to the end of their list, and
 * returns how many those are. */
static guint
list_threatened_owners (const Search *search)
{
  const PxlMatcher *matcher = search->matcher;
  guint32 *rivals = matcher->rivals.at;
  guint n = search->n_rivals;

  for (guint k = 0; k < search->n_rivals; k++) {
    const PxlBid *bids = matcher->choices.at + (gsize) k * PXL_MAX_CHOICES;

    if (rivals[k] == NO_CLAIM)
      continue;
    for (guint i = 0; i < PXL_MAX_CHOICES && bids[i].spot != PXL_NO_SPOT; i++) {
      guint32 owner = matcher->owners.at[bids[i].spot];

      /* Before any search, an offer is free to mark its spot as listed. */
      if (owner != PXL_UNCLAIMED &&
          matcher->market.at[bids[i].spot].offer++ == 0)
        rivals[n++] = owner;
    }
  }
  return n - search->n_rivals;
}

/* Most searches go no further than these, so many threads prepare them. */
static void
list_choices_of_threatened (gpointer data, guint first, guint end)
{
  const Search *search = data;
  const PxlMatcher *matcher = search->matcher;
  PxlSpotGrid view = pxl_spot_grid_begin_view (&matcher->grid);

  for (guint k = search->n_rivals + first; k < search->n_rivals + end; k++) {
    PxlClaim *claim = &search->claims[matcher->rivals.at[k]];

    price_of (search, claim->match.spot);
    list_choices_of_owner (matcher, &view, claim, k * PXL_MAX_CHOICES);
  }
  pxl_spot_grid_end_view (&view);
}

/* What the owner of @spot would lose by taking its next best choice, or none. No
 * rival can have the spot for less. The owner's choices have been listed. */
static gdouble
find_owners_loss (const Search *search, guint32 spot)
{
  const PxlMatcher *matcher = search->matcher;
  const PxlClaim *owner = &search->claims[matcher->owners.at[spot]];
  const PxlBid *bids = matcher->choices.at + owner->choices;
  gdouble next = 0;

  for (guint i = 0; i < PXL_MAX_CHOICES && bids[i].spot != PXL_NO_SPOT; i++)
    if (bids[i].spot != spot && bids[i].cost < next)
      next = MIN (next, bids[i].cost + look_up_price (search, bids[i].spot));
  return next - owner->match.cost;
}

/* Most of the remaining rivals cannot make up for that loss either, and so are
 * spared their search too. */
static void
drop_outbid_rivals (gpointer data, guint first, guint end)
{
  const Search *search = data;
  const PxlMatcher *matcher = search->matcher;

  for (guint k = first; k < end; k++) {
    const PxlBid *bids = matcher->choices.at + (gsize) k * PXL_MAX_CHOICES;
    gboolean has_chance = FALSE;

    if (matcher->rivals.at[k] == NO_CLAIM)
      continue;
    for (guint i = 0;
         !has_chance && i < PXL_MAX_CHOICES && bids[i].spot != PXL_NO_SPOT; i++)
      has_chance = matcher->owners.at[bids[i].spot] == PXL_UNCLAIMED ||
          bids[i].cost + find_owners_loss (search, bids[i].spot) < 0;
    if (!has_chance)
      matcher->rivals.at[k] = NO_CLAIM;
  }
}

static const PxlBid *
choices_of (const Search *search, guint32 index)
{
  PxlMatcher *matcher = search->matcher;
  PxlClaim *claim = &search->claims[index];

  if (claim->choices == PXL_NO_CHOICES)
    matcher->n_choices += list_choices_of_owner (
        matcher, &matcher->grid, claim, matcher->n_choices);
  return matcher->choices.at + claim->choices;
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
 * new track. */
static void
extend (Search *search, guint before)
{
  const PxlMatcher *matcher = search->matcher;
  guint32 claim = claim_after (search, before);
  const PxlBid *choices = choices_of (search, claim);
  /* That of the chain so far, without this track's link. */
  gdouble cost = before == NO_OFFER
      ? 0
      : search->offers[before].cost - search->claims[claim].match.cost -
          matcher->market.at[search->offers[before].step.spot].price;

  if (cost < search->end.cost)
    search->end = (Offer){ cost, { 0, PXL_NO_SPOT }, before };
  for (guint i = 0; i < PXL_MAX_CHOICES && choices[i].spot != PXL_NO_SPOT;
       i++) {
    Offer offer = { cost + choices[i].cost + price_of (search, choices[i].spot),
      choices[i], before };

    if (offer.cost >= search->end.cost)
      continue;
    if (matcher->owners.at[choices[i].spot] == PXL_UNCLAIMED)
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
  market[search->offers[best].step.spot].offer = best;
  market[cheapest.step.spot].offer = search->n_settled++;
  return TRUE;
}

static void
add_claim (Search *search, guint32 index)
{
  PxlMarket *market = search->matcher->market.at;
  gdouble limit;

  search->new_claim = index;
  search->n_offers = search->n_settled = 0;
  search->end = (Offer){ G_MAXDOUBLE, { 0, PXL_NO_SPOT }, NO_OFFER };
  extend (search, NO_OFFER);
  while (search->n_settled < PXL_MAX_SEARCHED_SPOTS && settle_cheapest (search))
    extend (search, search->n_settled - 1);

  /* A search that was cut short knows the costs only up to its last spot. */
  limit = search->end.cost;
  if (search->n_settled == PXL_MAX_SEARCHED_SPOTS && settle_cheapest (search))
    limit = search->offers[--search->n_settled].cost;
  for (guint i = 0; i < search->n_settled; i++)
    market[search->offers[i].step.spot].price +=
        MAX (limit - search->offers[i].cost, 0);
  for (const Offer *link = &search->end;;
       link = &search->offers[link->before]) {
    guint32 claim = claim_after (search, link->before);

    search->claims[claim].match = link->step;
    if (link->step.spot != PXL_NO_SPOT)
      search->matcher->owners.at[link->step.spot] = claim;
    if (link->before == NO_OFFER)
      break;
  }
}

/* What other threads have written lies in their caches. This asks for what the
 * search of the rival @k will read first. */
static inline void
prefetch_search (const Search *search, guint k)
{
  const PxlMatcher *matcher = search->matcher;
  const PxlBid *bids = matcher->choices.at + (gsize) k * PXL_MAX_CHOICES;

  if (matcher->rivals.at[k] == NO_CLAIM)
    return;
  __builtin_prefetch (&search->claims[matcher->rivals.at[k]].match);
  for (guint i = 0; i < PXL_MAX_CHOICES && bids[i].spot != PXL_NO_SPOT; i++) {
    guint32 owner = matcher->owners.at[bids[i].spot];

    __builtin_prefetch (&matcher->market.at[bids[i].spot]);
    if (owner != PXL_UNCLAIMED)
      __builtin_prefetch (&search->claims[owner].match);
  }
}

void
pxl_assign (PxlMatcher *matcher, PxlClaim *claims, guint n_claims)
{
  guint32 *owners = matcher->owners.at, *rivals = matcher->rivals.at;
  const PxlWish *wishes = matcher->wishes.at;
  guint n_rivals = 0, n_threatened;
  Search search;

  search.matcher = matcher;
  search.claims = claims;
  memset (matcher->market.at, 0,
      matcher->grid.n_spots * sizeof *matcher->market.at);
  /* Those that can have their nearest spot go first, since they need no
   * search. */
  for (guint i = 0; i < n_claims; i++) {
    guint32 spot = wishes[i].spot, owner;

    if (spot == PXL_NO_SPOT)
      continue;
    owner = owners[spot];
    if (owner == PXL_MERGED ||
        wishes[i].rank < (owner == PXL_UNCLAIMED ? 0 : wishes[owner].rank)) {
      rivals[n_rivals++] = i;
      continue;
    }
    if (owner != PXL_UNCLAIMED)
      rivals[n_rivals++] = owner;
    owners[spot] = i;
  }
  search.n_rivals = n_rivals;
  pxl_team_share (
      matcher->team, list_choices_of_rivals, &search, n_rivals, BLOCK_RIVALS);
  n_threatened = list_threatened_owners (&search);
  pxl_team_share (matcher->team, list_choices_of_threatened, &search,
      n_threatened, BLOCK_RIVALS);
  pxl_team_share (
      matcher->team, drop_outbid_rivals, &search, n_rivals, BLOCK_RIVALS);
  matcher->n_choices = (n_rivals + n_threatened) * PXL_MAX_CHOICES;
  for (guint i = 0; i < n_rivals; i++) {
    if (i + RIVALS_AHEAD < n_rivals)
      prefetch_search (&search, i + RIVALS_AHEAD);
    if (rivals[i] != NO_CLAIM)
      add_claim (&search, rivals[i]);
  }
}
