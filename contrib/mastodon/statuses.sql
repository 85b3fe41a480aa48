-- Writes a Mastodon server's own posts and boosts as REST statuses, one a line.
--
--   psql -XAtq -d mastodon_production -f statuses.sql | tagweave import --data DIR -
--
-- They have the shape that webhooks deliver, so a post gets the same id, tags and author by either
-- road. Direct messages are left out. Nothing is written, so a replica will do.

\set ON_ERROR_STOP on
\set FETCH_COUNT 1000
\encoding UTF8

WITH described AS NOT MATERIALIZED (
  SELECT
    s.id,
    s.reblog_of_id,
    a.domain IS NULL AS is_local,
    jsonb_build_object(
      'id', s.id::text,
      'created_at', date_trunc('milliseconds', s.created_at),
      'edited_at', date_trunc('milliseconds', s.edited_at),
      'visibility', (ARRAY['public', 'unlisted', 'private'])[s.visibility + 1],
      'language', s.language,
      -- A local post is stored as plain text, and a remote one as HTML.
      'content', CASE
        WHEN a.domain IS NULL THEN replace(replace(s.text, '&', '&amp;'), '<', '&lt;')
        ELSE s.text
      END,
      'in_reply_to_id', s.in_reply_to_id::text,
      'in_reply_to_account_id', s.in_reply_to_account_id::text,
      'account', jsonb_build_object(
        'id', a.id::text,
        'acct', concat_ws('@', a.username, a.domain),
        'discoverable', a.discoverable,
        'limited', a.silenced_at IS NOT NULL,
        'suspended', a.suspended_at IS NOT NULL,
        'followers_count', (SELECT followers_count FROM account_stats WHERE account_id = a.id)
      ),
      'tags', ARRAY(
        SELECT jsonb_build_object('name', t.name)
        FROM statuses_tags st JOIN tags t ON t.id = st.tag_id
        WHERE st.status_id = s.id
        ORDER BY t.name
      ),
      'mentions', ARRAY(
        SELECT jsonb_build_object('id', m.account_id::text)
        FROM mentions m
        WHERE m.status_id = s.id AND NOT m.silent
        ORDER BY m.id
      )
    ) AS status
  FROM statuses s JOIN accounts a ON a.id = s.account_id
  WHERE s.deleted_at IS NULL AND s.visibility IN (0, 1, 2)
)
SELECT own.status || jsonb_build_object('reblog', original.status)
FROM described own LEFT JOIN described original ON original.id = own.reblog_of_id
WHERE own.is_local AND (own.reblog_of_id IS NULL OR original.id IS NOT NULL);
