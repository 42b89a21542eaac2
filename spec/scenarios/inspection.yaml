# A bare /loopx asks before it connects.
facts: Inspection

scenarios:
  - name: text is intent
    given: {has_goal_text: true}
    expect: {pack_advice: start_goal, pack_advice.requires_user_confirmation: false}
  - name: no text and no goal
    given: {has_goal_text: false, connected: false}
    expect: {pack_advice.requires_user_confirmation: true}
  - name: a connected project
    given: {has_goal_text: false, connected: true}
    expect: {pack_advice: show_status, pack_advice.requires_user_confirmation: false}
