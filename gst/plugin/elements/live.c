/* GObject tells an object that a g_object_set() call has ended only by
 * dispatching its queue of notifications. That queue is shared by all threads:
 * it is dispatched when the last of several overlapping calls ends, and another
 * call may have begun by then. So each change puts a numbered ticket into the
 * queue, and a dispatch applies only the changes up to its highest ticket. */
#include "live.h"

#include "core/error.h"
#include "properties.h"
#include "report.h"

#define LIVE_KEY g_quark_from_static_string ("pxl-live")
#define OPTION_KEY g_quark_from_static_string ("pxl-option")
#define ID_KEY g_quark_from_static_string ("pxl-property-id")
#define TICKET_NAME "pxl-ticket"

/* One value for one field. Immutable and reference-counted. */
typedef struct
{
  guint offset;
  GParamSpec *spec;
  GValue value;
  GThread *thread;
  guint64 ticket;
  /* It is not a default that nobody has set, nor the lack of a picture. */
  gboolean is_given;
} Change;

struct PxlLive
{
  GstElement *element;
  const PxlLiveMethods *methods;
  /* Keeps the application's changes in order. The streaming thread does not
   * need it for controlled values, so a slow check never holds up a frame. */
  GRecMutex dispatch_lock;

  GMutex lock;
  PxlSnapshot *snapshot;
  gboolean started;
  /* The Changes of calls that have not been dispatched yet, oldest first. */
  GPtrArray *pending;
  guint64 last_ticket;
  GThread *syncing_thread;
};

static Change *
change_new (guint offset, GParamSpec *spec, const GValue *value)
{
  Change *change = g_atomic_rc_box_new0 (Change);

  change->offset = offset;
  change->spec = spec;
  change->thread = g_thread_self ();
  change->is_given = !G_VALUE_HOLDS_BOXED (value) || g_value_get_boxed (value);
  g_value_copy (value, g_value_init (&change->value, G_VALUE_TYPE (value)));
  return change;
}

static void
change_clear (gpointer change)
{
  g_value_unset (&((Change *) change)->value);
}

static gpointer
change_ref (gconstpointer change, gpointer unused)
{
  return g_atomic_rc_box_acquire ((gpointer) change);
}

static void
change_unref (gpointer change)
{
  g_atomic_rc_box_release_full (change, change_clear);
}

/* The last of @changes that is for this field and, unless @thread is NULL, from
 * that thread. */
static Change *
find_change (const GPtrArray *changes, guint offset, GThread *thread)
{
  for (guint i = changes->len; i-- > 0;) {
    Change *change = changes->pdata[i];

    if (change->offset == offset && (!thread || change->thread == thread))
      return change;
  }
  return NULL;
}

PxlSnapshot *
pxl_snapshot_ref (PxlSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire (snapshot);
}

static void
snapshot_clear (gpointer snapshot)
{
  g_ptr_array_unref (((PxlSnapshot *) snapshot)->values);
}

void
pxl_snapshot_unref (PxlSnapshot *snapshot)
{
  g_atomic_rc_box_release_full (snapshot, snapshot_clear);
}

/* Only the library's options say whether they were given. */
static void
note_if_given (PxlSnapshot *snapshot, const Change *change)
{
  const PxlOption *own = g_param_spec_get_qdata (change->spec, OPTION_KEY);

  for (gsize row = 0; pxl_option_table[row].name; row++)
    if (own == &pxl_option_table[row])
      ((PxlOptionsSnapshot *) snapshot)->options.is_given[row] =
          (guint8) change->is_given;
}

/* Only for a snapshot that nobody else has seen yet. */
static void
snapshot_store (PxlSnapshot *snapshot, Change *change)
{
  const GValue *value = &change->value;
  gpointer field = G_STRUCT_MEMBER_P (snapshot, change->offset);

  g_ptr_array_remove_fast (
      snapshot->values, find_change (snapshot->values, change->offset, NULL));
  g_ptr_array_add (snapshot->values, change_ref (change, NULL));
  note_if_given (snapshot, change);
  if (G_VALUE_HOLDS_INT (value))
    pxl_option_store (g_param_spec_get_qdata (change->spec, OPTION_KEY), field,
        g_value_get_int (value));
  else if (G_VALUE_HOLDS_UINT (value))
    *(guint *) field = g_value_get_uint (value);
  else if (G_VALUE_HOLDS_BOOLEAN (value))
    *(gboolean *) field = g_value_get_boolean (value);
  else if (G_VALUE_HOLDS_ENUM (value))
    *(gint *) field = g_value_get_enum (value);
  else if (G_VALUE_HOLDS_DOUBLE (value))
    *(gdouble *) field = g_value_get_double (value);
  else
    *(gpointer *) field = g_value_peek_pointer (value);
}

static PxlSnapshot *
snapshot_with_changes (const PxlSnapshot *old, const GPtrArray *changes)
{
  PxlSnapshot *snapshot = g_atomic_rc_box_dup (old->size, (PxlSnapshot *) old);

  snapshot->values = g_ptr_array_copy (old->values, change_ref, NULL);
  for (guint i = 0; i < changes->len; i++)
    snapshot_store (snapshot, changes->pdata[i]);
  return snapshot;
}

static gboolean
check_changes (PxlLive *self, const PxlSnapshot *old, const PxlSnapshot *wanted,
    const GPtrArray *changes, GError **error)
{
  for (guint i = 0; i < changes->len; i++) {
    const Change *change = changes->pdata[i];

    if (change->spec->flags & GST_PARAM_MUTABLE_READY &&
        g_param_values_cmp (change->spec, &change->value,
            &find_change (old->values, change->offset, NULL)->value) != 0)
      return PXL_FAIL (error, PXL_ERROR_SETTINGS,
          "%s cannot change while the element runs. Stop the pipeline first.",
          change->spec->name);
  }
  return !self->methods->check ||
      self->methods->check (self->element, old, wanted, error);
}

static void
warn_of_refusal (PxlLive *self, const GPtrArray *changes, const GError *error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < changes->len; i++)
    g_string_append_printf (names, "%s%s", i ? ", " : "",
        ((Change *) changes->pdata[i])->spec->name);
  PXL_WARN (self->element,
      "%s The change is refused, and the old setting stays: %s.",
      error->message, names->str);
}

/* The check runs without the lock. If another thread has replaced the snapshot
 * or started the element meanwhile, the changes are checked again. */
static void
apply_or_refuse (PxlLive *self, const GPtrArray *changes)
{
  for (gboolean applied = FALSE; !applied;) {
    g_autoptr (PxlSnapshot) old = NULL;
    g_autoptr (PxlSnapshot) wanted = NULL;
    g_autoptr (GError) error = NULL;
    gboolean started;

    g_mutex_lock (&self->lock);
    old = pxl_snapshot_ref (self->snapshot);
    started = self->started;
    g_mutex_unlock (&self->lock);

    wanted = snapshot_with_changes (old, changes);
    if (started && !check_changes (self, old, wanted, changes, &error)) {
      warn_of_refusal (self, changes, error);
      return;
    }

    g_mutex_lock (&self->lock);
    applied = self->snapshot == old && self->started == started;
    if (applied) {
      pxl_snapshot_unref (self->snapshot);
      self->snapshot = pxl_snapshot_ref (wanted);
    }
    g_mutex_unlock (&self->lock);
    for (guint i = 0; applied && started && i < changes->len; i++)
      GST_LOG_OBJECT (self->element, "%s has changed",
          ((Change *) changes->pdata[i])->spec->name);
    if (applied && started && self->methods->changed)
      self->methods->changed (self->element, old, wanted);
  }
}

/* Takes the pending changes up to @ticket that came from the same thread as the
 * oldest one. NULL if there are none. */
static GPtrArray *
take_next_call (PxlLive *self, guint64 ticket)
{
  g_autoptr (GPtrArray) call = g_ptr_array_new_with_free_func (change_unref);

  g_mutex_lock (&self->lock);
  for (guint i = 0; i < self->pending->len;) {
    const Change *change = self->pending->pdata[i];

    if (change->ticket <= ticket &&
        (call->len == 0 ||
            change->thread == ((Change *) call->pdata[0])->thread))
      g_ptr_array_add (call, g_ptr_array_steal_index (self->pending, i));
    else
      i++;
  }
  g_mutex_unlock (&self->lock);
  return call->len > 0 ? g_steal_pointer (&call) : NULL;
}

static void
dispatch_properties_changed (GObject *object, guint n_specs, GParamSpec **specs)
{
  GObjectClass *parent = g_type_class_peek (GST_TYPE_ELEMENT);
  PxlLive *self = g_object_get_qdata (object, LIVE_KEY);
  g_autoptr (GPtrArray) properties = g_ptr_array_new ();
  guint64 ticket = 0;
  GPtrArray *call;

  for (guint i = 0; i < n_specs; i++) {
    if (g_str_equal (specs[i]->name, TICKET_NAME)) {
      ticket = MAX (ticket, G_PARAM_SPEC_UINT64 (specs[i])->default_value);
      g_param_spec_unref (specs[i]);
    } else {
      g_ptr_array_add (properties, specs[i]);
    }
  }
  if (ticket > 0) {
    g_rec_mutex_lock (&self->dispatch_lock);
    for (; (call = take_next_call (self, ticket)); g_ptr_array_unref (call))
      apply_or_refuse (self, call);
    g_rec_mutex_unlock (&self->dispatch_lock);
  }
  parent->dispatch_properties_changed (
      object, properties->len, (GParamSpec **) properties->pdata);
}

void
pxl_live_set_property (
    GObject *object, guint offset, const GValue *value, GParamSpec *spec)
{
  PxlLive *self = g_object_get_qdata (object, LIVE_KEY);
  g_autoptr (GPtrArray) alone = g_ptr_array_new_with_free_func (change_unref);
  Change *change = change_new (offset, spec, value);
  gboolean is_controlled;

  g_ptr_array_add (alone, change);
  g_mutex_lock (&self->lock);
  is_controlled = self->syncing_thread == change->thread &&
      spec->flags & GST_PARAM_CONTROLLABLE;
  if (!is_controlled) {
    change->ticket = ++self->last_ticket;
    g_ptr_array_add (self->pending, change_ref (change, NULL));
  }
  g_mutex_unlock (&self->lock);

  if (is_controlled)
    apply_or_refuse (self, alone);
  else
    g_object_notify_by_pspec (object,
        g_param_spec_ref_sink (
            g_param_spec_uint64 (TICKET_NAME, NULL, NULL, 0, G_MAXUINT64,
                change->ticket, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)));
}

/* A thread reads what it has just set, even before that has been dispatched. */
void
pxl_live_get_property (
    GObject *object, guint offset, GValue *value, GParamSpec *spec)
{
  PxlLive *self = g_object_get_qdata (object, LIVE_KEY);
  const Change *change;

  g_mutex_lock (&self->lock);
  if ((change = find_change (self->pending, offset, g_thread_self ())) ||
      (change = find_change (self->snapshot->values, offset, NULL)))
    g_value_copy (&change->value, value);
  g_mutex_unlock (&self->lock);
}

void
pxl_live_class_init (GObjectClass *class)
{
  class->set_property = pxl_live_set_property;
  class->get_property = pxl_live_get_property;
  class->dispatch_properties_changed = dispatch_properties_changed;
}

void
pxl_live_install_option (GObjectClass *class, guint id, const PxlOption *option,
    const gchar *type_prefix)
{
  GParamSpec *spec = pxl_property_for (option, type_prefix);

  g_param_spec_set_qdata (spec, OPTION_KEY, (gpointer) option);
  g_param_spec_set_qdata (spec, ID_KEY, GUINT_TO_POINTER (id));
  g_object_class_install_property (class, id, spec);
}

void
pxl_live_install_step (
    GObjectClass *class, PxlStep step, const gchar *type_prefix)
{
  for (const PxlOption *option = pxl_option_table; option->name; option++)
    if (option->step == step && pxl_option_has_field (option))
      pxl_live_install_option (class,
          (guint) (offsetof (PxlOptionsSnapshot, options) + option->offset),
          option, type_prefix);
}

void
pxl_live_install_table (
    GObjectClass *class, const PxlOption *table, const gchar *type_prefix)
{
  for (const PxlOption *option = table; option->name; option++)
    pxl_live_install_option (
        class, (guint) option->offset, option, type_prefix);
}

static void
live_free (gpointer data)
{
  PxlLive *self = data;

  pxl_snapshot_unref (self->snapshot);
  g_ptr_array_unref (self->pending);
  g_rec_mutex_clear (&self->dispatch_lock);
  g_mutex_clear (&self->lock);
  g_free (self);
}

PxlLive *
pxl_live_new (GstElement *element, const PxlLiveMethods *methods)
{
  PxlLive *self = g_new0 (PxlLive, 1);
  guint n_specs;
  g_autofree GParamSpec **specs =
      g_object_class_list_properties (G_OBJECT_GET_CLASS (element), &n_specs);

  self->element = element;
  self->methods = methods;
  self->pending = g_ptr_array_new_with_free_func (change_unref);
  g_rec_mutex_init (&self->dispatch_lock);
  g_mutex_init (&self->lock);
  self->snapshot = g_atomic_rc_box_alloc0 (methods->size);
  self->snapshot->size = methods->size;
  self->snapshot->values = g_ptr_array_new_with_free_func (change_unref);
  for (guint i = 0; i < n_specs; i++) {
    const PxlOption *option = g_param_spec_get_qdata (specs[i], OPTION_KEY);
    Change *change;

    if (!option || !pxl_option_has_field (option))
      continue;
    change = change_new (
        GPOINTER_TO_UINT (g_param_spec_get_qdata (specs[i], ID_KEY)), specs[i],
        g_param_spec_get_default_value (specs[i]));
    change->is_given = FALSE;
    snapshot_store (self->snapshot, change);
    change_unref (change);
  }
  g_object_set_qdata_full (G_OBJECT (element), LIVE_KEY, self, live_free);
  return self;
}

PxlSnapshot *
pxl_live_get_snapshot (PxlLive *self)
{
  PxlSnapshot *snapshot;

  g_mutex_lock (&self->lock);
  snapshot = pxl_snapshot_ref (self->snapshot);
  g_mutex_unlock (&self->lock);
  return snapshot;
}

static void
set_started (PxlLive *self, gboolean started)
{
  g_mutex_lock (&self->lock);
  self->started = started;
  g_mutex_unlock (&self->lock);
}

PxlSnapshot *
pxl_live_start (PxlLive *self)
{
  set_started (self, TRUE);
  return pxl_live_get_snapshot (self);
}

void
pxl_live_stop (PxlLive *self)
{
  set_started (self, FALSE);
}

static void
set_syncing_thread (PxlLive *self, GThread *thread)
{
  g_mutex_lock (&self->lock);
  self->syncing_thread = thread;
  g_mutex_unlock (&self->lock);
}

void
pxl_live_sync_values (PxlLive *self, GstClockTime time)
{
  if (!GST_CLOCK_TIME_IS_VALID (time) ||
      !gst_object_has_active_control_bindings (GST_OBJECT (self->element)))
    return;
  set_syncing_thread (self, g_thread_self ());
  gst_object_sync_values (GST_OBJECT (self->element), time);
  set_syncing_thread (self, NULL);
}
