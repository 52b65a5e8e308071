version: 1
system: You count stock.
tools:
  - name: stock
    description: Count an item.
    parameters: {type: object, properties: {item: {type: string}}, required: [item]}
cases:
  - {id: turn, user: Count item0, calls: [{name: stock, arguments: {item: item0}}]}
  - {id: task, user: Count item1, calls: [{name: stock, arguments: {item: item1}, result: 4}], answer: 4}
  - id: history
    messages:
      - {role: user, content: Count item2}
      - {role: assistant, tool_calls: [{id: c1, function: {name: stock, arguments: {item: item2}}}]}
      - {role: tool, tool_call_id: c1, content: '7'}
      - {role: assistant, content: Seven.}
    user: Thanks.
    calls: []
