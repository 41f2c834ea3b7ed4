# Botference settings for this repository. Commit this file to share them.
#
# Each setting is shown with its default. Remove the `#` before the lines you want to change.
# They then take precedence over your own settings, in ~/.config/botference/config.yml.
# Only that file can set notify, plan_review, add_dirs, web, executables, forges and sync_remote.

# Who takes part in a new session, in speaking order. Address a seat as @name.
# A seat may also have an `agent` (the CLI that fills it; by default its name), a `model` and an `effort`.
#seats:
#  - name: claude
#  - name: codex

# How far the seats go on before the floor comes back to you.
#budget:
#  turns: 6      # bot-to-bot turns after the direct answers
#  tokens: 8000  # tokens of visible reply in those turns
#  rounds: 2     # reviews in `bf draft`

# How long one turn may take: seconds, or a time such as 90s, 15m or 1h.
#timeout: 15m

# A session lives on the branch <branch_prefix><session>.
#branch_prefix: plan/

# Give a seat a fresh native chat, between threads, once its context window is this full, such as 80%.
#relay_at: off

# Tell a new council what merged plans ruled, rejected and waived on the same subject or files.
#precedent: true

# Your team's rules for commit messages: a start for every subject, such as "chore(plan):", and a Signed-off-by line.
#commit_prefix: ""
#commit_signoff: false
