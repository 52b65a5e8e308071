# For a tool that runs any command or query: a call only reads if each of its parts starts with one of `read`,
# and none holds a word of `write`. Both are compared without case.
read: [select, with, show, describe, explain, pragma table_info, ls, dir, pwd, cd, cat, head, tail, grep, rg, find,
  wc, df, du, free, ps, uptime, whoami, uname, which, stat, diff, echo, nl, tasklist, git status, git log, git diff,
  git show, git blame, git grep, git ls-files, docker ps, docker logs, kubectl get, kubectl describe, kubectl logs,
  systemctl status, pip list, npm ls]
write: [insert, update, delete, drop, truncate, alter, create, merge, into, analyze, -delete, -exec, -execdir, -ok,
  -okdir, -fprint, -fprint0, -fprintf, -fls, --output, --pre, --open-files-in-pager]
