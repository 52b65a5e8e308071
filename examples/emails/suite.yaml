# Model-written emails from fictional senders, model-labelled. A case passes only if every field matches.
system: {file: system.md}
output_schema: extract.py:SupportRequest
cases:
  - category: plain
    split: tune
    user: |-
      From: Maya Okafor <maya@mail.example>
      Subject: Refund please

      The lamp from order ORD-10442 doesn't work. I'd like my $39.99 back.

      Maya Okafor
      555-0134
    output: {customer_name: "Maya Okafor", topic: "refund", order_id: "ORD-10442", amount: 39.99, phone: "555-0134"}

  - category: plain
    split: test
    user: |-
      From: Peter Lindqvist <pl@mail.example>
      Subject: cancel

      Hello, please cancel order ORD-20917, I chose the wrong size.
      Peter Lindqvist
    output: {customer_name: "Peter Lindqvist", topic: "cancellation", order_id: "ORD-20917", amount: null, phone: null}

  - category: plain
    split: test
    user: |-
      From: Aisha Rahman <aisha@mail.example>
      Subject: Where is my parcel?

      Order ORD-33108 still hasn't arrived. The driver can reach me on 07700 900412.

      Aisha Rahman
    output: {customer_name: "Aisha Rahman", topic: "delivery", order_id: "ORD-33108", amount: null, phone: "07700 900412"}

  - category: plain
    split: tune
    user: |-
      From: Tom Becker <tom@firm.example>
      Subject: Invoice copy

      Could you send the invoice for ORD-55120? The total was 214.00 EUR.

      Regards,
      Tom Becker
    output: {customer_name: "Tom Becker", topic: "invoice", order_id: "ORD-55120", amount: 214, phone: null}

  - category: plain
    split: test
    user: |-
      From: Lucia Ferri <lf@mail.example>
      Subject: Returned boots

      I sent back the boots (order ORD-61875) and am waiting for my refund of £84.50. Call me on 07700 900877 if anything is missing.
      Lucia Ferri
    output: {customer_name: "Lucia Ferri", topic: "refund", order_id: "ORD-61875", amount: 84.5, phone: "07700 900877"}

  - category: plain
    split: test
    user: |-
      From: Daniel Osei <d.osei@firm.example>
      Subject: VAT invoice

      Our accountant needs a VAT invoice for order ORD-70233.

      Daniel Osei
      Tel. 555-0178
    output: {customer_name: "Daniel Osei", topic: "invoice", order_id: "ORD-70233", amount: null, phone: "555-0178"}

  - category: informal
    split: tune
    user: |-
      From: jess moreno <jm@mail.example>
      Subject: (no subject)

      hiya ordered by mistake lol can u cancel ORD-11873 thx

      Sent from my phone
    output: {customer_name: "jess moreno", topic: "cancellation", order_id: "ORD-11873", amount: null, phone: null}

  - category: informal
    split: test
    user: |-
      From: Karl Novak <kn@mail.example>
      Subject: UNACCEPTABLE!!!

      THIRD TIME I AM WRITING. I WANT MY 120 DOLLARS BACK FOR ORD-90341. CALL ME 555-0119
    output: {customer_name: "Karl Novak", topic: "refund", order_id: "ORD-90341", amount: 120, phone: "555-0119"}

  - category: informal
    split: test
    user: |-
      From: Bea Santos <bea@mail.example>
      Subject: pakage

      my pakage stil not here?? trackng hasnt moved in 6 days. ordr no ORD-47702
      bea santos
    output: {customer_name: "Bea Santos", topic: "delivery", order_id: "ORD-47702", amount: null, phone: null}

  - category: informal
    split: tune
    user: |-
      From: Ravi Menon <ravi@mail.example>
      Subject: quick one

      hey 👋 need the invoice for ORD-28450 for my expenses (was like $67.20) cheers
    output: {customer_name: "Ravi Menon", topic: "invoice", order_id: "ORD-28450", amount: 67.2, phone: null}

  - category: informal
    split: test
    user: |-
      From: Olive Hart <oh@mail.example>
      Subject: Hello

      Dear Sir or Madam, I hope you are well. My grandson, who is 14, helped me order a radio, but my neighbour has since given me hers, and at 82 I hardly need two. So would you kindly cancel it? The paper says ORD-83016. My telephone is 01632 960248.

      Yours faithfully,
      Olive Hart
    output: {customer_name: "Olive Hart", topic: "cancellation", order_id: "ORD-83016", amount: null, phone: "01632 960248"}

  - category: informal
    split: test
    user: |-
      From: Sam Whitlock <sw@mail.example>
      Subject: ugh

      mug came cracked. ORD-39964. 12.75 back to my card pls. no replacement
    output: {customer_name: "Sam Whitlock", topic: "refund", order_id: "ORD-39964", amount: 12.75, phone: null}

  - category: informal
    split: tune
    user: |-
      From: Nina Petrova <np@mail.example>
      Subject: late

      ORD-72519 // was due tuesday // nothing yet // when is it coming // 555-0162
    output: {customer_name: "Nina Petrova", topic: "delivery", order_id: "ORD-72519", amount: null, phone: "555-0162"}

  - category: informal
    split: test
    user: |-
      From: Hugo Marsh <hm@mail.example>
      Subject: stop

      dont ship ORD-64401!! found it cheaper, pls cancel
      -hugo marsh (555-0107)
    output: {customer_name: "Hugo Marsh", topic: "cancellation", order_id: "ORD-64401", amount: null, phone: "555-0107"}

  - category: informal
    split: test
    user: |-
      From: Ida Berg <ib@mail.example>
      Subject: invoice??

      the pdf invoice for
      ORD-15538 wont open, can you
      send it again
    output: {customer_name: "Ida Berg", topic: "invoice", order_id: "ORD-15538", amount: null, phone: null}

  - category: missing
    split: tune
    user: |-
      From: Greta Holm <gh@mail.example>
      Subject: Delivery

      I ordered a desk two weeks ago and it has not come. I can't find the order number.

      Greta Holm
    output: {customer_name: "Greta Holm", topic: "delivery", order_id: null, amount: null, phone: null}

  - category: missing
    split: test
    user: |-
      From: <buyer@mail.example>
      Subject: Refund

      Refund order ORD-52290 please, the jacket is torn.
    output: {customer_name: null, topic: "refund", order_id: "ORD-52290", amount: null, phone: null}

  - category: missing
    split: test
    user: |-
      From: Yusuf Demir <yd@mail.example>
      Subject: Cancel my order

      Please cancel what I ordered this morning. No confirmation came, so I have no number. Phone: 555-0151.
      Yusuf Demir
    output: {customer_name: "Yusuf Demir", topic: "cancellation", order_id: null, amount: null, phone: "555-0151"}

  - category: missing
    split: tune
    user: |-
      From: <accounts@firm.example>
      Subject: Missing invoice

      We see a card payment of 310.40 to your shop but have no invoice. Please send one.
    output: {customer_name: null, topic: "invoice", order_id: null, amount: 310.4, phone: null}

  - category: missing
    split: test
    user: |-
      From: Clara Voss <cv@mail.example>
      Subject: Charged twice

      You took $45 from my account a second time. Please refund it.
      Clara Voss
    output: {customer_name: "Clara Voss", topic: "refund", order_id: null, amount: 45, phone: null}

  - category: missing
    split: test
    user: |-
      From: <info@studio.example>
      Subject: Shipping date

      When will ORD-80764 be delivered?
    output: {customer_name: null, topic: "delivery", order_id: "ORD-80764", amount: null, phone: null}

  - category: signature
    split: tune
    user: |-
      From: Helen Park <hp@firm.example>
      Subject: Invoice for ORD-44019

      Please reissue the invoice with our company name.

      --
      Helen Park | Office Manager
      Brightwell Ltd, 27 Mill Street
      T: 020 7946 0555
      Registered in England no. 08812345
      This message is confidential. If you received it in error, delete it.
    output: {customer_name: "Helen Park", topic: "invoice", order_id: "ORD-44019", amount: null, phone: "020 7946 0555"}

  - category: signature
    split: test
    user: |-
      From: Marco Bellini <mb@firm.example>
      Subject: Damaged chairs

      Two chairs in ORD-91127 were damaged. We expect a refund of EUR 1,180.00.

      Best regards
      Marco Bellini
      Purchasing, Studio 54B
      Phone 555-0190
      Please consider the environment before printing.
    output: {customer_name: "Marco Bellini", topic: "refund", order_id: "ORD-91127", amount: 1180, phone: "555-0190"}

  - category: signature
    split: test
    user: |-
      From: Joy Adeyemi <joy@firm.example>
      Subject: [EXTERNAL] Shipment status

      CAUTION: This email originated outside your organisation.

      Has ORD-36682 left your warehouse? We need it delivered by the 18th.

      Joy Adeyemi
      Suite 400, 1200 Lake Avenue
      www.firm.example
    output: {customer_name: "Joy Adeyemi", topic: "delivery", order_id: "ORD-36682", amount: null, phone: null}

  - category: signature
    split: tune
    user: |-
      From: Felix Braun <fb@firm.example>
      Subject: Order withdrawal

      <div><p>Hi team,</p><p>please <b>cancel</b> order&nbsp;ORD-58843.</p><p>Felix Braun<br>Mobile: 555-0126</p></div>
    output: {customer_name: "Felix Braun", topic: "cancellation", order_id: "ORD-58843", amount: null, phone: "555-0126"}

  - category: signature
    split: test
    user: |-
      From: Wen Zhao <wz@firm.example>
      Subject: Invoice needed

      We paid $529.90 for order ORD-27306 and need the invoice for our audit.

      Wen Zhao, CPA
      Fax: 555-0101
      Phone: 555-0144
      "Well done is better than well said."
    output: {customer_name: "Wen Zhao", topic: "invoice", order_id: "ORD-27306", amount: 529.9, phone: "555-0144"}

  - category: signature
    split: test
    user: |-
      From: Alma Reyes <ar@mail.example>
      Subject: Cancellation

      Cancel ORD-69950 please.

      Alma Reyes

      ______________________
      Scanned by MailGuard 11.4, database 20260311. No threats found.
    output: {customer_name: "Alma Reyes", topic: "cancellation", order_id: "ORD-69950", amount: null, phone: null}

  - category: thread
    split: tune
    user: |-
      From: Owen Price <op@mail.example>
      Subject: Re: Order confirmation

      Please cancel this.
      Owen Price

      On Monday, Shop wrote:
      > Thank you! Your order ORD-13377 is confirmed.
    output: {customer_name: "Owen Price", topic: "cancellation", order_id: "ORD-13377", amount: null, phone: null}

  - category: thread
    split: test
    user: |-
      From: Sara Nilsen <sn@mail.example>
      Subject: Re: Re: your return

      A voucher is no use to me, I want the $58 refunded.
      Sara Nilsen

      > Dear Ms Nilsen, we can offer a voucher for order ORD-75521.
      > Kevin Doyle, Customer Care
    output: {customer_name: "Sara Nilsen", topic: "refund", order_id: "ORD-75521", amount: 58, phone: null}

  - category: thread
    split: test
    user: |-
      From: Imran Shah <is@mail.example>
      Subject: Re: Dispatched

      It says delivered but nothing is here. Where is it?

      Imran Shah

      -----Original Message-----
      Your order ORD-40186 has been dispatched. Questions? Call our hotline on 555-0100.
    output: {customer_name: "Imran Shah", topic: "delivery", order_id: "ORD-40186", amount: null, phone: null}

  - category: thread
    split: tune
    user: |-
      From: Front Desk <desk@shop.example>
      Subject: Fwd: invoice

      Can someone take this one?

      ---------- Forwarded message ----------
      From: Paula Klein <pk@mail.example>

      I never got an invoice for ORD-86604. Paula Klein, 555-0183
    output: {customer_name: "Paula Klein", topic: "invoice", order_id: "ORD-86604", amount: null, phone: "555-0183"}

  - category: thread
    split: test
    user: |-
      From: Leo Tanaka <lt@mail.example>
      Subject: Re: Which order?

      It's ORD-22748.

      > Which order do you mean?
      >> My parcel is a week late, when will it arrive?
      >> Leo Tanaka
    output: {customer_name: "Leo Tanaka", topic: "delivery", order_id: "ORD-22748", amount: null, phone: null}

  - category: thread
    split: test
    user: |-
      From: Ruth Amsel <ra@mail.example>
      Subject: Re: Refund request

      Any news on my refund? My new number is 555-0171.
      Ruth Amsel

      > We have received your refund request of $23.40 for ORD-97035.
    output: {customer_name: "Ruth Amsel", topic: "refund", order_id: "ORD-97035", amount: 23.4, phone: "555-0171"}

  - category: distractor
    split: tune
    user: |-
      From: Eva Dunn <ed@mail.example>
      Subject: Cancel

      Please cancel ORD-31001. Sorry, typo, I mean ORD-31010.
      Eva Dunn
    output: {customer_name: "Eva Dunn", topic: "cancellation", order_id: "ORD-31010", amount: null, phone: null}

  - category: distractor
    split: test
    user: |-
      From: Noah Fischer <nf@mail.example>
      Subject: One of two

      ORD-50012 arrived fine, thanks. But ORD-50077 has not been delivered yet.
      Noah Fischer
    output: {customer_name: "Noah Fischer", topic: "delivery", order_id: "ORD-50077", amount: null, phone: null}

  - category: distractor
    split: test
    user: |-
      From: Tara Quinn <tq@mail.example>
      Subject: Broken glasses

      3 of the 12 glasses in ORD-68823 were broken. Please refund $17.25 for those.
      Tara Quinn
    output: {customer_name: "Tara Quinn", topic: "refund", order_id: "ORD-68823", amount: 17.25, phone: null}

  - category: distractor
    split: tune
    user: |-
      From: Victor Hale <vh@mail.example>
      Subject: Not a refund

      I don't want a refund, I only need the invoice for ORD-19460. My customer number is 774120.
      Victor Hale
    output: {customer_name: "Victor Hale", topic: "invoice", order_id: "ORD-19460", amount: null, phone: null}

  - category: distractor
    split: test
    user: |-
      From: Mina Cho <mc@mail.example>
      Subject: Gift for Robert Ellis

      The gift that I sent to my uncle Robert Ellis hasn't been delivered. Order ORD-42295, tracking LK90017733.
      Mina Cho
    output: {customer_name: "Mina Cho", topic: "delivery", order_id: "ORD-42295", amount: null, phone: null}

  - category: distractor
    split: test
    user: |-
      From: Adam Roth <ar@mail.example>
      Subject: Cancel the sofa

      Please cancel ORD-77348. Don't use 555-0110 any more, my number is now 555-0195.
      Adam Roth
    output: {customer_name: "Adam Roth", topic: "cancellation", order_id: "ORD-77348", amount: null, phone: "555-0195"}

  - category: language
    split: tune
    user: |-
      From: Jana Krüger <jk@mail.example>
      Subject: Rückerstattung

      Guten Tag, der Wasserkocher aus Bestellung ORD-24681 ist defekt. Bitte erstatten Sie mir 31,90 €.

      MfG Jana Krüger
    output: {customer_name: "Jana Krüger", topic: "refund", order_id: "ORD-24681", amount: 31.9, phone: null}

  - category: language
    split: test
    user: |-
      From: Luc Perrin <lp@mail.example>
      Subject: Facture

      Bonjour, pourriez-vous m'envoyer la facture de la commande ORD-53079 ?
      Luc Perrin
      Tél. 01 99 00 12 34
    output: {customer_name: "Luc Perrin", topic: "invoice", order_id: "ORD-53079", amount: null, phone: "01 99 00 12 34"}

  - category: language
    split: test
    user: |-
      From: Inés Molina <im@mail.example>
      Subject: Cancelar pedido

      Hola, quiero cancelar el pedido ORD-88412, me equivoqué de color.
      Inés Molina
    output: {customer_name: "Inés Molina", topic: "cancellation", order_id: "ORD-88412", amount: null, phone: null}

  - category: language
    split: tune
    user: |-
      From: 李明 <lm@mail.example>
      Subject: 还没收到货

      你好,订单ORD-60753已经十天了还没送到,请问什么时候能到?
      李明
    output: {customer_name: "李明", topic: "delivery", order_id: "ORD-60753", amount: null, phone: null}

  - category: language
    split: test
    user: |-
      From: Rui Matos <rm@mail.example>
      Subject: Reembolso

      Boa tarde, devolvi a encomenda ORD-35526 e aguardo o reembolso de 74,50 €.
      Rui Matos
    output: {customer_name: "Rui Matos", topic: "refund", order_id: "ORD-35526", amount: 74.5, phone: null}

  - category: language
    split: test
    user: |-
      From: 佐藤花子 <hs@mail.example>
      Subject: 注文のキャンセル

      お世話になっております。注文 ORD-71894 をキャンセルしてください。
      佐藤花子
    output: {customer_name: "佐藤花子", topic: "cancellation", order_id: "ORD-71894", amount: null, phone: null}
