"""What people say, and the checks, conditions and exceptions that it means. Model-labelled."""

import pytest

from knowledge.checks import derive, lifts, parse_checks, situation


def table(rows):
    return [tuple(cell.strip() for cell in row.split(" | ")) for row in rows.strip().splitlines()]


def lines(rows):
    return [row.strip() for row in rows.strip().splitlines()]


def check(spec):
    (one,) = parse_checks(spec)
    return one


INSTRUCTIONS = table("""
    No emoji. | no_emoji
    No emoji — they look childish | no_emoji
    Keep replies under 50 words - I read on my phone | max_words: 50
    不要用表格——手機上看不到 | no_tables
    I'd prefer if you didn't use bullet points | no_lists
    I don't want you to use emojis anymore | no_emoji
    I never want to see tables in your replies | no_tables
    Can you stop adding a question at the end of every message? | no_closing_question
    Stop using hashtags in posts | banned: "#", of: draft
    From here on out, plain text only | no_bold, no_headings, no_tables
    Always reply in British English | language: en
    Always answer in Tamil | language: ta
    Don't call me "buddy" | banned: buddy
    跟你說過不要用條列式 | no_lists
    不要再給我簡體字了，看了很煩 | script: traditional
    別老是用問句結尾 | no_closing_question
    不要再用「首先、其次」了 | banned: 首先, banned: 其次
    后续的回答请控制在200字以内 | max_chars: 200
    From now on, don't use emojis in your replies | no_emoji
    Don’t ever use any emoji, please! | no_emoji
    Can you stop using emojis? | no_emoji
    I don't like emoji | no_emoji
    Never use emoji when you reply to me | no_emoji
    That was awful. No more emoji, ok? | no_emoji
    The user prefers replies without emoji. | no_emoji
    Be friendly and avoid emoji in this group | no_emoji
    No emoji unless I ask | no_emoji
    No emoji when writing to clients | no_emoji
    No emoji, tables are fine | no_emoji
    Do not use emoji in any future messages | no_emoji
    以後不要用表情符號 | no_emoji
    以後回覆都不要加 emoji 了，謝謝 | no_emoji
    以后别再用表情符号了 | no_emoji
    可以不要用表情符號嗎？ | no_emoji
    太花了 以後不要用ｅｍｏｊｉ | no_emoji
    表情符號不要再用了 | no_emoji
    寫給客戶時不要用表情符號 | no_emoji
    以後在這個群組不要用表情符號 | no_emoji
    回覆時不使用表情符號。 | no_emoji
    Don't use emoji because they look childish | no_emoji
    No emoji in posts | no_emoji, of: draft
    No emoji in client emails | no_emoji, of: draft
    給客戶的信不要用表情符號 | no_emoji, of: draft
    When writing emails, never use emoji | no_emoji, of: draft
    For LinkedIn posts, no emoji | no_emoji, of: draft
    小紅書貼文不要表情符號 | no_emoji, of: draft
    標題不要加表情符號 | no_emoji, of: title
    以後請用繁體中文回答 | script: traditional
    請用台灣繁體中文回答 | script: traditional
    Write Chinese in Traditional characters. | script: traditional
    一律用正體字 | script: traditional
    不要用簡體字 | script: traditional
    以後都用繁體，不要用簡體 | script: traditional
    请用简体中文回复我 | script: simplified
    Always use Traditional Chinese | script: traditional
    Use Simplified characters, not Traditional | script: simplified
    Always reply in Traditional Chinese | script: traditional, language: zh
    Always answer in English | language: en
    Reply in English, not Chinese | language: en
    When I write in Chinese, reply in English | language: en
    能不能都用英文回答 | language: en
    以後都用英文回答我 | language: en
    Write posts in Japanese | language: ja, of: draft
    Keep your answers to three sentences | max_sentences: 3
    Keep every reply to three sentences at most. | max_sentences: 3
    Keep your answers to two sentences or fewer | max_sentences: 2
    Limit yourself to 100 words | max_words: 100
    Three sentences at most. | max_sentences: 3
    From now on answer in at most 2 sentences | max_sentences: 2
    Never write more than twenty-five words | max_words: 25
    Too long, keep it under 50 words | max_words: 50
    Replies should be no longer than 1,500 characters | max_chars: 1500
    Use fewer than 5 sentences | max_sentences: 4
    Answer in a single sentence | max_sentences: 1
    Keep replies to 2-3 sentences max | max_sentences: 3
    Reply in two sentences or less | max_sentences: 2
    Limit replies to one paragraph | max_paragraphs: 1
    No more than 5 bullet points | max_bullets: 5
    Always give exactly three bullets | min_bullets: 3, max_bullets: 3
    Posts must be at least two hundred words | min_words: 200, of: draft
    Keep post titles under 60 characters | max_chars: 60, of: title
    When writing to clients, use at most 4 sentences | max_sentences: 4, of: draft
    When I send you an email, answer in 2 sentences | max_sentences: 2
    以後回答不要超過三句話 | max_sentences: 3
    回答最多兩三句 | max_sentences: 3
    回复控制在一百五十字以内 | max_chars: 150
    每次回答 100 字以內就好 | max_chars: 100
    以後用一句話回答 | max_sentences: 1
    最多列五點 | max_bullets: 5
    文章至少一千二字 | min_chars: 1200, of: draft
    標題不超過２０個字 | max_chars: 20, of: title
    貼文不要表情符號，標題二十字以內 | no_emoji, of: draft, max_chars: 20, of: title
    No emoji in posts. Keep them under 80 words. | no_emoji, of: draft, max_words: 80, of: draft
    No emoji and no bold in emails | no_emoji, of: draft, no_bold, of: draft
    No emoji, and keep titles under 9 words | no_emoji, max_words: 9, of: title
    標題不超過20字，內文不超過300字 | max_chars: 20, of: title, max_chars: 300, of: draft
    No emoji in posts or titles | no_emoji, of: draft, no_emoji, of: title
    Never say "delve" | banned: delve
    Don't use the word synergy | banned: synergy
    Stop saying certainly | banned: certainly
    Never use the phrase 'as an AI' again | banned: as an AI
    Avoid the words “leverage”, “robust” and “no emoji” | [banned: [leverage, robust, no emoji]]
    不要說「親愛的」 | banned: 親愛的
    以后别用“赋能”这个词 | banned: 赋能
    不要再用賦能這個詞 | banned: 賦能
    Don't use 🙏 | banned: 🙏
    No exclamation marks | banned: "!"
    Stop using em dashes and semicolons | banned: —, banned: ";"
    不要用驚嘆號 | banned: "!"
    Always include "#acme" in posts | required: "#acme", of: draft
    每篇貼文都要加上「#好物」 | required: "#好物", of: draft
    Say "client" instead of "customer" | replace: customer -> client
    Don't say "users", say "members" | replace: users -> members
    Always replace "utilise" with "use" | replace: utilise -> use
    用「影片」不要用「視頻」 | replace: 視頻 -> 影片
    不要說「質量」，要說「品質」 | replace: 質量 -> 品質
    以后把“用户”改成“客户” | replace: 用户 -> 客户
    No bullet points | no_lists
    Use paragraphs instead of bullet points | no_lists
    Don't format answers as tables | no_tables
    Don't use tables, headings or bold | no_tables, no_headings, no_bold
    Write in prose, no lists | no_lists
    Stop using markdown | no_bold, no_headings, no_tables
    不要用條列式、表格和粗體 | no_lists, no_tables, no_bold
    回答不要加小標題 | no_headings
    Start every reply with "Boss," | starts_with: "Boss,"
    Never start with "Great question" | not_starts_with: Great question
    Sign off emails with "Best, Mei" | ends_with: "Best, Mei", of: draft
    Don't end your replies with "Hope this helps" | not_ends_with: Hope this helps
    Stop ending every message with a question | no_closing_question
    開頭不要說「好的」 | not_starts_with: 好的
    郵件結尾都要加上「敬祝順心」 | ends_with: 敬祝順心, of: draft
    結尾不要反問我 | no_closing_question
    Always write in lowercase | case: lower
    Titles in all caps | case: upper, of: title
    Always respond with valid JSON | json
    以後一律用 JSON 格式回覆 | json
    請使用全形標點 | full_width_punctuation
""")
NO_CHECK = lines("""
    不要每次都用表情符號
    他說過不要用表情符號
    I don't want you to stop using emoji
    You may use emoji
    Don't use too many emoji
    Use fewer emoji
    Don't stop using emoji
    Why don't you use emoji?
    You never use emoji
    I don't use emoji
    No emoji?
    No emoji this time
    No emoji in commit messages
    No emoji — git commit messages
    No emoji — this one is for commit messages
    Finance — no tables
    不要用表格——客戶的報價單
    Don't use emoji in every sentence
    No emoji at the start
    My boss said, no emoji
    Translate this: no emoji
    He wrote "no emoji" on the board
    Not only bullets
    Don't use emoji only
    Never reply without emoji
    Your reply is in English
    Your replies have no emoji
    That is only 3 sentences
    Don't just use bullet points
    Don't translate into Simplified unless I ask
    Don't reply in English
    You can reply in English
    Reply in English and Chinese
    Answer in English, then in Japanese
    Use traditional recipes
    Use simplified explanations
    Don't use all caps
    Use capital letters for names
    Keep sentences under 20 words
    Each paragraph at most 3 sentences
    No more than 10 words per bullet
    Write about 100 words
    Be shorter
    Summarise papers, 100 words at most
    Summaries at most 100 words
    You don't have to keep it under 50 words
    Use metric instead of imperial
    Say less, not more
    Don't say anything
    Don't say that again
    Don't make bold claims
    Don't list prices
    Start emails with "Hi [name]"
    Use "pnpm" instead of "npm" for installs
    At most 3 sentences, at most 9 sentences
    Use at most 0 words
    可以用表情符號
    不要用太多表情符號
    少用表情符號
    要不要用表情符號
    不能不用表情符號
    幫我寫一篇心得，兩千字以內
    你都不用表情符號
    你怎麼不用表情符號
    不要只用條列
    不一定要用繁體
    不要翻譯成簡體
    可以用英文回答
    我用繁體中文
    用中文和英文回答
    每段不要超過三句
    每句話二十字以內
    不要說廢話
    這次不要用表情符號
    會議最晚三點以內結束
    老闆說，不要用表情符號
""")
SITUATIONS = table("""
    No emoji when writing to clients | writing to clients | -
    When I ask about Python, keep it short | I ask about Python | -
    If I write in Chinese reply in English | I write in Chinese | -
    No emoji unless I ask | - | I ask
    On Slack, no bold, except for warnings | On Slack | warnings
    For Acme: never say "cheap" | For Acme | -
    Don't use emoji with clients | with clients | -
    No emoji, but 👍 is fine | - | 👍
    No emoji, but they're fine in posts | - | in posts
    No emoji in LinkedIn posts | LinkedIn | -
    寫給客戶時不要用表情符號 | 寫給客戶 | -
    以後跟老闆報告的時候，用條列 | 跟老闆報告 | -
    如果我問程式問題，就用英文回答 | 我問程式問題 | -
    不要用表情符號，除非我要求 | - | 我要求
    不要用表情符號，除了👍 | - | 👍
    除非我要求否则别用表格 | - | 我要求
    No emoji in posts | - | -
    For posts, no emoji | - | -
    When writing emails, no emoji | - | -
    Never use emoji when you reply | - | -
    No emoji, if possible | - | -
    No emoji, even if I use them | - | -
    In future, no emoji | - | -
    Never say "if you like" | - | -
    寫貼文時不要用表情符號 | - | -
    時間一律用24小時制 | - | -
    回答時不要用表格 | - | -
""")
WITHDRAWALS = table("""
    Emoji are fine again | no_emoji | yes
    You can use emojis now | no_emoji | yes
    Forget the no emoji rule | no_emoji | yes
    From now on, use emoji | no_emoji | yes
    可以用表情符號了 | no_emoji | yes
    以后可以用表情符号了 | no_emoji | yes
    取消不要用表情符號的規則 | no_emoji | yes
    Emoji are fine in posts | no_emoji, of: draft | yes
    You can say "delve" again | banned: delve | yes
    Exclamation marks are OK now | banned: "!" | yes
    No need to keep it under 3 sentences | max_sentences: 3 | yes
    Drop the length limit | max_words: 50 | yes
    以後不限字數 | max_chars: 50 | yes
    Stop replying in English | language: en | yes
    不用再用英文回答了 | language: en | yes
    Emoji are fine in posts | no_emoji | no
    In posts, emoji are fine | no_emoji | no
    Emoji are fine when I'm joking | no_emoji | no
    You can use emoji this time | no_emoji | no
    Emoji are not fine | no_emoji | no
    Are emoji fine again? | no_emoji | no
    Use emoji | no_emoji | no
    Never use emoji again | no_emoji | no
    Stop using emoji | no_emoji | no
    Drop the emoji | no_emoji | no
    Don't forget the no emoji rule | no_emoji | no
    Tables are fine again | no_emoji | no
    You can say "robust" again | banned: delve | no
    不可以用表情符號 | no_emoji | no
    以後不用表情符號 | no_emoji | no
    可以用表情符號嗎 | no_emoji | no
    可以不要用表情符號 | no_emoji | no
    Stop, keep it under 3 sentences | max_sentences: 3 | no
""")
REQUESTS = table("""
    Give me five emoji for this post | no_emoji | waives
    No problem, add a few emojis | no_emoji | waives
    幫這篇貼文加三個表情符號 | no_emoji | waives
    能不能給我五個表情符號 | no_emoji | waives
    Add a 🎉 to it | no_emoji | waives
    给我五个 emoji | no_emoji | waives
    What does this emoji mean? | no_emoji | touches
    Tell me about the history of emoji | no_emoji | touches
    Give me a caption with no emoji | no_emoji | nothing
    Why did you use emoji again? | no_emoji | nothing
    你又用表情符號了 | no_emoji | nothing
    I got the job 🎉 | no_emoji | nothing
    Write it in 500 words | max_sentences: 3 | waives
    Explain TCP in detail | max_sentences: 3 | waives
    Give me ten sentences | max_sentences: 3 | waives
    寫一篇八百字的文章 | max_sentences: 3 | waives
    I don't get it so explain in detail | max_sentences: 3 | waives
    糖要多一點嗎 | max_sentences: 3 | nothing
    請詳細說明 | max_chars: 100 | waives
    Draft a contract for the flat | max_sentences: 3 | touches
    幫我擬一份租屋合約 | max_sentences: 3 | touches
    Say it in 10 words | max_sentences: 3 | nothing
    Don't go into detail | max_sentences: 3 | nothing
    No more than three sentences, remember | max_sentences: 3 | nothing
    Draft a post about tea | max_words: 80, of: draft | nothing
    Write a 500-word post | max_chars: 20, of: title | nothing
    Write a 500-word post with a title | max_chars: 20, of: title | nothing
    標題用三十字 | max_chars: 20, of: title | waives
    Briefly, is it safe? | min_words: 100 | waives
    Translate this into Simplified Chinese: 你好 | script: traditional | waives
    把這段轉成簡體 | script: traditional | waives
    Translate into Japanese | script: traditional | touches
    Explain it in simplified terms | script: traditional | nothing
    請用繁體 | script: traditional | nothing
    How do I say thanks in French? | language: en | waives
    翻成日文 | language: zh | waives
    Where can I eat French food? | language: en | nothing
    I'm interested in French cooking | language: en | nothing
    Compare them in a table | no_tables | waives
    幫我整理成表格 | no_tables | waives
    Book a table for two | no_tables | nothing
    Give me the steps as a numbered list | no_lists | waives
    Give me a list of sights | no_lists | touches
    Bold the deadlines | no_bold | waives
    Use the word "delve" in a sentence | banned: delve | waives
    What does delve mean? | banned: delve | touches
    Hello! How are you! | banned: "!" | nothing
    Write it in all caps | case: lower | waives
    What is the capital of Peru? | case: lower | nothing
    Quiz me on verbs | no_closing_question | waives
    Answer in plain text | json | waives
    Leave out "Best, Mei" here | ends_with: "Best, Mei" | waives
    Repeat this exactly: hi 😊 | no_emoji | touches
    Summarise this: give me five emoji | no_emoji | nothing
""")
EVERY_KIND = parse_checks([spec for _, spec in INSTRUCTIONS])
ORDINARY = lines("""
    What should I cook tonight?
    Thanks, that helped a lot.
    How long does the train to Tainan take?
    明天下午三點提醒我開會
    推薦一部適合週末看的電影
    我有两个问题，路由器怎么重启？
""")


@pytest.mark.parametrize(("words", "spec"), INSTRUCTIONS)
def test_an_instruction_compiles_to_its_checks(words, spec):
    assert set(derive(words)) == set(parse_checks(spec))


@pytest.mark.parametrize("words", NO_CHECK + ORDINARY)
def test_doubtful_words_compile_to_nothing(words):
    assert derive(words) == ()


@pytest.mark.parametrize(("words", "when", "unless"), SITUATIONS)
def test_conditions_come_back_in_the_persons_own_words(words, when, unless):
    assert situation(words) == (when.strip("-"), unless.strip("-"))


@pytest.mark.parametrize(("words", "spec", "lifted"), WITHDRAWALS)
def test_only_a_lasting_withdrawal_lifts_a_check(words, spec, lifted):
    assert lifts(words, check(spec)) == (lifted == "yes")


@pytest.mark.parametrize(("words", "spec"), INSTRUCTIONS)
def test_restating_a_rule_neither_lifts_nor_waives_it(words, spec):
    assert not [one for one in parse_checks(spec) if lifts(words, one) or one.waived_by(words)]


@pytest.mark.parametrize(("message", "spec", "stance"), REQUESTS)
def test_a_message_can_ask_for_an_exception(message, spec, stance):
    found = check(spec).touched_by(message), check(spec).waived_by(message)
    assert found == (stance != "nothing", stance == "waives")


@pytest.mark.parametrize("message", ORDINARY)
def test_an_ordinary_message_touches_nothing(message):
    assert not [one for one in EVERY_KIND if one.touched_by(message)]


def test_a_request_is_found_at_either_end_of_a_long_paste():
    paste = "The minutes go on. " * 5000
    assert check("no_tables").waived_by(f"Put this in a table. {paste}")
    assert check("no_tables").waived_by(f"{paste} Put that in a table.")
    assert derive(f"{paste} No emoji.") == ()
