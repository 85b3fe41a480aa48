-- Writes a Mastodon server's accounts, follows, blocks and forbidden tags as tagweave's events.
--
--   psql -XAtq -d mastodon_production -f accounts.sql | tagweave import --data DIR -
--
-- Nothing is written, so a replica will do.

\set ON_ERROR_STOP on
\set FETCH_COUNT 1000
\encoding UTF8

-- A remote account matters only if it follows someone here, or is followed.
SELECT event
FROM accounts a, unnest(ARRAY[
  jsonb_build_object(
    'type', 'profile',
    'user', a.id::text,
    'handle', concat_ws('@', a.username, a.domain),
    'opt_out', a.discoverable IS FALSE OR a.silenced_at IS NOT NULL,
    'time', now()
  ),
  jsonb_build_object(
    'type', CASE WHEN a.suspended_at IS NULL THEN 'unsuspend' ELSE 'suspend' END,
    'user', a.id::text,
    'time', now()
  )
]) AS event
-- The server's own actor has a negative id.
WHERE a.id > 0 AND (
  a.domain IS NULL
  OR a.id IN (SELECT account_id FROM follows UNION SELECT target_account_id FROM follows)
);

SELECT jsonb_build_object(
  'type', type, 'user', account_id::text, 'target', target_account_id::text, 'time', created_at
)
FROM (
  SELECT 'follow' AS type, account_id, target_account_id, created_at FROM follows
  UNION ALL
  SELECT 'block', account_id, target_account_id, created_at FROM blocks
) AS links;

SELECT jsonb_build_object('type', 'ban_tag', 'tag', name, 'time', updated_at)
FROM tags
WHERE usable IS FALSE;
