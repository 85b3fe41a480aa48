#!/usr/bin/env bash
# Sends two posts and asks for tags for a draft.
#   TAGWEAVE_URL=http://127.0.0.1:8080 TAGWEAVE_API_KEY=... ./curl.sh
set -euo pipefail

call() {
  curl --silent --show-error --fail-with-body --retry 3 --header "Authorization: Bearer $TAGWEAVE_API_KEY" \
    "$TAGWEAVE_URL$1" "${@:2}"
  echo
}

now=$(date -u +%Y-%m-%dT%H:%M:%SZ)
call /v1/events --header 'Content-Type: application/x-ndjson' --data-binary @- <<EOF
{"id": "curl-1", "user": "ada", "time": "$now", "text": "A heron by the river #Birds"}
{"id": "curl-2", "user": "bo", "time": "$now", "text": "Two herons and a wren #Birds"}
EOF

call /v1/suggestions --header 'Content-Type: application/json' --data '{"user": "cy", "text": "Is that a heron?"}'
call '/v1/users/cy/recommendations?limit=5'
