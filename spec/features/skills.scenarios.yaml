# What becomes of a skill's file.
- facts: Installing
  defaults: {found: nothing, uninstalling: false, unasked_bridge: false, beside_users_file: false}
  scenarios:
  - {name: a first install, given: {found: nothing}, expect: {file_status: created}}
  - {name: a second install, given: {found: current}, expect: {file_status: unchanged}}
  - {name: a bridge must be asked for, given: {unasked_bridge: true}, expect: {file_status: absent}}
  - {name: but is then kept up to date, given: {found: outdated, unasked_bridge: true}, expect: {file_status: updated}}
  - {name: the user's skill gets no company, given: {beside_users_file: true}, expect: {file_status: absent}}
  - {name: an uninstall, given: {found: outdated, uninstalling: true}, expect: {file_status: removed}}
  - {name: nothing to uninstall, given: {uninstalling: true}, expect: {file_status: absent}}
  - {name: the user's file stays, given: {found: the_users}, expect: {file_status: skipped_user_file}}
