-- Records what Mastodon's webhooks leave out: deletions, follows, blocks, and the moderation of
-- remote accounts. send-changes posts the records to tagweave.
--
--   psql -Xq -d mastodon_production -f changes.sql       (as the role that Mastodon connects with)
--
-- Triggers see a post that is deleted seconds after it is made, which polling would miss.
-- To remove all of this: DROP SCHEMA tagweave CASCADE;

\set ON_ERROR_STOP on

BEGIN;

CREATE SCHEMA tagweave;

CREATE TABLE tagweave.changes (id bigserial PRIMARY KEY, event jsonb NOT NULL);

CREATE FUNCTION tagweave.record(type text, fields jsonb) RETURNS void LANGUAGE sql AS $$
  INSERT INTO tagweave.changes (event)
  VALUES (jsonb_build_object('type', type, 'time', clock_timestamp()) || fields)
$$;

CREATE FUNCTION tagweave.link_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'INSERT' THEN
    PERFORM tagweave.record(TG_ARGV[0], jsonb_build_object(
      'user', NEW.account_id::text, 'target', NEW.target_account_id::text));
  ELSE
    PERFORM tagweave.record('un' || TG_ARGV[0], jsonb_build_object(
      'user', OLD.account_id::text, 'target', OLD.target_account_id::text));
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER tagweave_changed AFTER INSERT OR DELETE ON public.follows
FOR EACH ROW EXECUTE FUNCTION tagweave.link_changed('follow');

CREATE TRIGGER tagweave_changed AFTER INSERT OR DELETE ON public.blocks
FOR EACH ROW EXECUTE FUNCTION tagweave.link_changed('block');

CREATE FUNCTION tagweave.status_deleted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM tagweave.record('delete_post', jsonb_build_object('id', OLD.id::text));
  RETURN NULL;
END $$;

-- Mastodon usually marks a status as deleted first and removes its row later.
CREATE TRIGGER tagweave_discarded AFTER UPDATE OF deleted_at ON public.statuses
FOR EACH ROW
WHEN ((OLD.local OR OLD.uri IS NULL) AND OLD.deleted_at IS NULL AND NEW.deleted_at IS NOT NULL)
EXECUTE FUNCTION tagweave.status_deleted();

CREATE TRIGGER tagweave_deleted AFTER DELETE ON public.statuses
FOR EACH ROW WHEN ((OLD.local OR OLD.uri IS NULL) AND OLD.deleted_at IS NULL)
EXECUTE FUNCTION tagweave.status_deleted();

CREATE FUNCTION tagweave.account_changed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM tagweave.record('profile', jsonb_build_object(
    'user', NEW.id::text, 'opt_out', NEW.discoverable IS FALSE OR NEW.silenced_at IS NOT NULL));
  PERFORM tagweave.record(
    CASE WHEN NEW.suspended_at IS NULL THEN 'unsuspend' ELSE 'suspend' END,
    jsonb_build_object('user', NEW.id::text));
  RETURN NULL;
END $$;

CREATE TRIGGER tagweave_changed AFTER UPDATE ON public.accounts
FOR EACH ROW
WHEN ((OLD.discoverable IS FALSE, OLD.silenced_at, OLD.suspended_at)
  IS DISTINCT FROM (NEW.discoverable IS FALSE, NEW.silenced_at, NEW.suspended_at))
EXECUTE FUNCTION tagweave.account_changed();

CREATE FUNCTION tagweave.user_deleted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM tagweave.record('delete_user', jsonb_build_object('user', OLD.account_id::text));
  RETURN NULL;
END $$;

-- A deleted account keeps its row, to reserve the name, and loses its login.
CREATE TRIGGER tagweave_deleted AFTER DELETE ON public.users
FOR EACH ROW EXECUTE FUNCTION tagweave.user_deleted();

COMMIT;
