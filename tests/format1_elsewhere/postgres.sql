CREATE SCHEMA fieldmem;
CREATE TABLE fieldmem.adjustments (
    key bigint NOT NULL,
    space bigint NOT NULL,
    record bigint NOT NULL,
    other bigint,
    repair bigint,
    at bigint NOT NULL,
    action text NOT NULL,
    factor double precision NOT NULL,
    undone boolean NOT NULL
);
CREATE SEQUENCE fieldmem.adjustments_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.adjustments_key_seq OWNED BY fieldmem.adjustments.key;
CREATE TABLE fieldmem.blocks (
    space bigint NOT NULL,
    name text NOT NULL,
    text text NOT NULL
);
CREATE TABLE fieldmem.candidate_sources (
    candidate bigint NOT NULL,
    record bigint NOT NULL
);
CREATE TABLE fieldmem.candidates (
    key bigint NOT NULL,
    space bigint NOT NULL,
    id text NOT NULL,
    at bigint NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    weight double precision NOT NULL,
    gain double precision NOT NULL,
    chance double precision NOT NULL,
    calls integer NOT NULL,
    reason text NOT NULL,
    text text NOT NULL,
    trials text NOT NULL,
    plan text
);
CREATE SEQUENCE fieldmem.candidates_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.candidates_key_seq OWNED BY fieldmem.candidates.key;
CREATE TABLE fieldmem.cases (
    key bigint NOT NULL,
    space bigint NOT NULL,
    id text NOT NULL,
    asked bigint,
    reply bigint,
    vector bytea,
    data text NOT NULL
);
CREATE SEQUENCE fieldmem.cases_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.cases_key_seq OWNED BY fieldmem.cases.key;
CREATE TABLE fieldmem.couplings (
    target bigint NOT NULL,
    source bigint NOT NULL,
    trust double precision NOT NULL,
    delay bigint NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE fieldmem.fields (
    space bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE fieldmem.links (
    source bigint NOT NULL,
    target bigint NOT NULL,
    kind text NOT NULL
);
CREATE TABLE fieldmem.meta (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE fieldmem.outbox (
    key bigint NOT NULL,
    step text NOT NULL,
    space bigint NOT NULL,
    record bigint NOT NULL
);
CREATE SEQUENCE fieldmem.outbox_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.outbox_key_seq OWNED BY fieldmem.outbox.key;
CREATE TABLE fieldmem.records (
    key bigint NOT NULL,
    space bigint NOT NULL,
    id text NOT NULL,
    changed bigint NOT NULL,
    revision integer NOT NULL,
    role text,
    speaker text,
    thread text,
    at bigint NOT NULL,
    layer text NOT NULL,
    verified boolean NOT NULL,
    archived text,
    importance double precision NOT NULL,
    private boolean NOT NULL,
    pinned boolean NOT NULL,
    use double precision NOT NULL,
    used_at bigint NOT NULL,
    weight double precision,
    successor bigint,
    superseded_by text,
    expires bigint,
    traits bytea NOT NULL,
    postings bytea NOT NULL,
    text text NOT NULL,
    metadata text NOT NULL,
    detail text
);
CREATE SEQUENCE fieldmem.records_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.records_key_seq OWNED BY fieldmem.records.key;
CREATE TABLE fieldmem.removals (
    space bigint NOT NULL,
    changed bigint NOT NULL,
    record bigint NOT NULL
);
CREATE TABLE fieldmem.repair_links (
    repair bigint NOT NULL,
    record bigint NOT NULL,
    action text NOT NULL,
    revision integer NOT NULL,
    weight double precision NOT NULL,
    start integer NOT NULL,
    stop integer NOT NULL
);
CREATE TABLE fieldmem.repairs (
    key bigint NOT NULL,
    space bigint NOT NULL,
    at bigint NOT NULL,
    passed boolean,
    guess boolean NOT NULL,
    undone boolean NOT NULL,
    origin bigint,
    horizon bigint NOT NULL,
    wording text NOT NULL,
    question text NOT NULL,
    topic text NOT NULL,
    note text,
    vector bytea
);
CREATE SEQUENCE fieldmem.repairs_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.repairs_key_seq OWNED BY fieldmem.repairs.key;
CREATE TABLE fieldmem.revised_marks (
    turn bigint NOT NULL,
    mark bytea NOT NULL
);
CREATE TABLE fieldmem.revisions (
    record bigint NOT NULL,
    revision integer NOT NULL,
    replaced bigint NOT NULL,
    text text NOT NULL,
    metadata text NOT NULL
);
CREATE TABLE fieldmem.spaces (
    key bigint NOT NULL,
    name text NOT NULL,
    version bigint NOT NULL,
    timezone text,
    capacity integer,
    evolved bigint,
    repaired bigint NOT NULL,
    usual_reward double precision NOT NULL,
    reflected bigint NOT NULL
);
CREATE SEQUENCE fieldmem.spaces_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.spaces_key_seq OWNED BY fieldmem.spaces.key;
CREATE TABLE fieldmem.turns (
    key bigint NOT NULL,
    thread bytea NOT NULL,
    mark bytea NOT NULL,
    id_mark bytea,
    spoken boolean NOT NULL,
    tool boolean NOT NULL,
    withdrawn boolean NOT NULL,
    record bigint
);
CREATE SEQUENCE fieldmem.turns_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.turns_key_seq OWNED BY fieldmem.turns.key;
CREATE TABLE fieldmem.uses (
    space bigint NOT NULL,
    record bigint NOT NULL,
    at bigint NOT NULL
);
CREATE TABLE fieldmem.vectors (
    record bigint NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE fieldmem.window_turns (
    key bigint NOT NULL,
    thread bytea NOT NULL,
    turn bigint NOT NULL,
    folded boolean NOT NULL,
    payload text NOT NULL
);
CREATE SEQUENCE fieldmem.window_turns_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE fieldmem.window_turns_key_seq OWNED BY fieldmem.window_turns.key;
CREATE TABLE fieldmem.windows (
    thread bytea NOT NULL,
    space bigint NOT NULL,
    summary text,
    waiting text
);
ALTER TABLE ONLY fieldmem.adjustments ALTER COLUMN key SET DEFAULT nextval('fieldmem.adjustments_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.candidates ALTER COLUMN key SET DEFAULT nextval('fieldmem.candidates_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.cases ALTER COLUMN key SET DEFAULT nextval('fieldmem.cases_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.outbox ALTER COLUMN key SET DEFAULT nextval('fieldmem.outbox_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.records ALTER COLUMN key SET DEFAULT nextval('fieldmem.records_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.repairs ALTER COLUMN key SET DEFAULT nextval('fieldmem.repairs_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.spaces ALTER COLUMN key SET DEFAULT nextval('fieldmem.spaces_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.turns ALTER COLUMN key SET DEFAULT nextval('fieldmem.turns_key_seq'::regclass);
ALTER TABLE ONLY fieldmem.window_turns ALTER COLUMN key SET DEFAULT nextval('fieldmem.window_turns_key_seq'::regclass);
INSERT INTO fieldmem.adjustments VALUES (1, 1, 16, NULL, NULL, 1741080600000000, 'amplify', 1.3498588075760032, false);
INSERT INTO fieldmem.blocks VALUES (1, 'user', 'Likes tea');
INSERT INTO fieldmem.candidate_sources VALUES (1, 16);
INSERT INTO fieldmem.candidates VALUES (1, 1, '2622dd9d5509b4d2', 1741080600000000, 'lesson', 'admitted', 1.9997, 0.9997, 0.0625, 4, 'It gained +1.000 over 2 cases.', 'Dates are day-first', '[{"case": "ff0952a72cef7346", "mark": "6e3adb0a058ef85b08a8fc4d", "control": {"reward": 0.0, "tokens": 34.0, "seconds": 0.0, "unrecorded": []}, "treated": {"reward": 1.0, "tokens": 40.0, "seconds": 0.0, "unrecorded": []}}, {"case": "a750de8b1ace2350", "mark": "ac3b524a1a0ef51f2e4d4bb1", "control": {"reward": 0.0, "tokens": 0.0, "seconds": 0.0, "unrecorded": []}, "treated": {"reward": 1.0, "tokens": 6.0, "seconds": 0.0, "unrecorded": []}}]', NULL);
INSERT INTO fieldmem.candidates VALUES (2, 1, '3ebbf6fc9b043ada', 1741080600000000, 'lesson', 'pending', 0, 0, 1, 0, 'It has not been tested yet.', 'Be brief', '[]', '{"cases": ["{\"version\": 1, \"id\": \"2c9d66215eb030e1\", \"hash\": \"2c9d66215eb030e19ccca5dfd8076cc2bbfa53a5968776bd3e79a5d85f162471\", \"input\": \"x\", \"expected\": null, \"output\": null, \"tool_calls\": [], \"seed\": 0, \"config\": \"\", \"metadata\": {}}"], "risk": 0.1, "budget": 128, "item": {"private": false, "metadata": {}}, "without": []}');
INSERT INTO fieldmem.cases VALUES (1, 1, 'f4e0c50138af0132', 11, 12, NULL, '{"version": 1, "id": "f4e0c50138af0132", "hash": "f4e0c50138af01327672d7b808f5025ff2a6a1557093ae11f6bda2273afca78e", "input": "Weather in Oslo?", "expected": null, "output": "Sleet.", "tool_calls": [], "seed": 0, "config": "", "metadata": {}}');
INSERT INTO fieldmem.couplings VALUES (2, 1, 0.8, 0, 1741080600000000);
INSERT INTO fieldmem.fields VALUES (1, '\x01000000000000007368913e7368913e02000000000000009cc4203e9cc4203e0300000000000000bc74133fbc74133f04000000000000002fdd243e2fdd243e05000000000000003bdf4f3e3bdf4f3e070000000000000030a7183d05d4f43d08000000000000000456ce3e0456ce3e09000000000000002fdd243e2fdd243e0b000000000000004260653d4260653d0c000000000000006f12833b6f12833b0d000000000000000000003f0000003f0e000000000000000000003f0000003f0f000000000000000000003f0000003f1000000000000000cdcc4c3fcdcc4c3f1100000000000000cdcc4c3fcdcc4c3f');
INSERT INTO fieldmem.links VALUES (11, 13, 'seen');
INSERT INTO fieldmem.links VALUES (4, 14, 'fed');
INSERT INTO fieldmem.links VALUES (4, 15, 'fed');
INSERT INTO fieldmem.links VALUES (14, 17, 'evidence');
INSERT INTO fieldmem.links VALUES (15, 17, 'evidence');
INSERT INTO fieldmem.links VALUES (14, 17, 'seen');
INSERT INTO fieldmem.links VALUES (15, 17, 'seen');
INSERT INTO fieldmem.links VALUES (9, 4, 'copy');
INSERT INTO fieldmem.meta VALUES ('secret', 'a9a40864b89dfc7ba050b3bae5ddcb2ae5f180cbf6b6d64360f832b02abe9330');
INSERT INTO fieldmem.meta VALUES ('format', '1');
INSERT INTO fieldmem.meta VALUES ('scrubbed', '1b9c68a0');
INSERT INTO fieldmem.meta VALUES ('embedder', 'Xenova/all-MiniLM-L6-v2 (ONNX, float32)');
INSERT INTO fieldmem.meta VALUES ('dimensions', '384');
INSERT INTO fieldmem.records VALUES (1, 1, 'parrot', 30, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.284, false, true, 0.5, 1741129200000000, NULL, NULL, NULL, NULL, '\x00000000000000000000003f000000000000803f000000000000803f00000000000000009513f93e0000000000000000', '\x98cee3c61b943e1d010099cee3c61b943e1d0100602834fa88df805e010019a318d6412e8db00100d82ad283ad3e175f0100b1d488d3e1e7b50d0100c8e137a1867089ff0100315c86e27a824a5c0100cbe137a1867089ff0000', 'I adopted a parrot called Biscuit', '{}', NULL);
INSERT INTO fieldmem.records VALUES (2, 1, 'train', 13, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, 'asked', 0.157, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000803f000000000000803f549f0c3f0000000000000000', '\x20bc2f75fc4732ab0100489095f2ac5ae2b9010010b20b0258410fd0010040e7474ed8a21d860100903cea8d170fcaff010013b20b0258410fd00000', 'The night train to Vienna leaves at ten', '{}', NULL);
INSERT INTO fieldmem.records VALUES (3, 1, 'tax', 13, 1, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.576, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x00000000000000000000003f0000000000000000000000000000803f000000000000803f9215053f0e480b002b480b00', '\x780f3ddd56ad305c0100c0f093b93a485002010090f3ece15c33f0d60100783a06078d18329801007b3a06078d18329800008a6e98bdc3a205a80000', 'My tax return is due in April', '{"year": 2025}', NULL);
INSERT INTO fieldmem.records VALUES (4, 1, 'soup', 26, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, 'merged', 0.161, false, false, 0, 0, NULL, 9, NULL, NULL, '\x00000000000000000000000000000000000000000000000000000000000000000000803f9215053f0000000000000000', '\xb83a41717acfc3650100c0b3d446074010b90100b0aae2e96de6724f010048c9d39b4c660c34010090f2812bbd4b869a0100bc3a41717acfc3650000', 'Lentil soup needs a squeeze of lemon', '{}', NULL);
INSERT INTO fieldmem.records VALUES (5, 1, 'bike', 13, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.203, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x00000000000000000000003f00000000000000000000000000000000000000000000803f9215053f0000000000000000', '\xc81766ce1deddce70100a870492f7b57a332010008f56c594b47384a0100781431130ab6c7d60100', 'The rear brake of my bicycle squeaks', '{}', NULL);
INSERT INTO fieldmem.records VALUES (6, 2, 'cheese', 4, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.126, true, false, 0, 0, NULL, NULL, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000803f00000000000000001002ce3e0000000000000000', '\x70f32b2bb966a4920100b886ca3e728cad8b0100106dc255a12c059a010048044d5a53d287e20100136dc255a12c059a000074f32b2bb966a4920000', 'Bob mag Käse 🧀', '{}', NULL);
INSERT INTO fieldmem.records VALUES (7, 1, 'd1', 13, 0, NULL, NULL, NULL, 1735686000000000, 'semantic', true, NULL, 0.335, false, false, 0, 0, NULL, 8, 'd2', NULL, '\x00000000000000000000003f000000000000000000000000000000000000803f0000803f9513f93e0000000000000000', '\x883e065c593dddfc0100a82374d22a0d41e4010018f41ef6fd6f6f6c0100', 'My desk is on floor 2', '{}', NULL);
INSERT INTO fieldmem.records VALUES (8, 1, 'd2', 13, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.403, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x00000000000000000000003f000000000000003f0000803f000000000000803f0000803f9513f93e0000000000000000', '\x883e065c593dddfc010080f47b29a84807730100a82374d22a0d41e4010088ba7fddfa15f9050100', 'My desk moved to floor 9', '{}', NULL);
INSERT INTO fieldmem.records VALUES (9, 1, 'twin', 26, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.161, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x00000000000000000000000000000000000000000000000000000000000000000000803f9215053f0000000000000000', '\xb83a41717acfc3650100c0b3d446074010b90100b0aae2e96de6724f010048c9d39b4c660c34010090f2812bbd4b869a0100bc3a41717acfc3650000', 'Lentil soup needs a squeeze of lemon.', '{}', NULL);
INSERT INTO fieldmem.records VALUES (11, 1, '8dfc39c78c8a6752', 19, 0, 'user', NULL, 't', 1741080600000000, 'semantic', true, NULL, 0.056, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x0000803f0000803f000000000000000000000000000000000000803f00000000000000001872b13e0000000000000000', '\xb82dfe726dcc2cd80100e96b2ac1b536fa7b0100e064775dd3aa1e700100e364775dd3aa1e700000', 'Weather in Oslo?', '{}', NULL);
INSERT INTO fieldmem.records VALUES (12, 1, '77854843459ebc5b', 19, 0, 'assistant', NULL, 't', 1741080600000000, 'semantic', true, NULL, 0.004, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000000000001872313e0000000000000000', '\xd8086d438db359df0100d9086d438db359df0100', 'Sleet.', '{}', NULL);
INSERT INTO fieldmem.records VALUES (13, 1, 'ddd20e2a3ef14887', 19, 0, NULL, NULL, NULL, 1741080600000000, 'episodic', true, NULL, 0.5, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x0000803fa6a5a53e00000000000000000000003f000000000000803f0000803f00000000b6081f3f0000000000000000', '\xc81316de291584de0100b82dfe726dcc2cd80200e96b2ac1b536fa7b0200e064775dd3aa1e70020028f17e6dcf8ac4bc010021d842b7c36806df010088068a984e33bd6f0100296326454c39254d0100f0fc42039fba377601006035cee10e41cbb80100bb2dfe726dcc2cd80000e364775dd3aa1e700000cc1316de291584de0000', 'Task: Weather in Oslo?
Outcome: not reported
1. weather(city="Oslo")', '{}', '{"task": "Weather in Oslo?", "steps": ["weather(city=\"Oslo\")"], "success": null, "outcome": null}');
INSERT INTO fieldmem.records VALUES (14, 1, '5989a685fe7a7117', 19, 0, NULL, NULL, NULL, 1741080600000000, 'episodic', true, NULL, 0.5, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x000000000000000000000000000000000000003f00000000000000000000803f0000803fb2502d3f0000000000000000', '\xc81316de291584de0100986cd5a077390d300200800faa9edfef1705030028f17e6dcf8ac4bc010040e152ace7ac418f0100f0fc42039fba3776010050f8b57ef1561346010018f41ef6fd6f6f6c010008fc2d2cc1448a7d0100cc1316de291584de0000', 'Task: heat a egg
Outcome: succeeded
1. take egg
2. heat egg with microwave', '{}', '{"task": "heat a egg", "steps": ["take egg", "heat egg with microwave"], "success": true, "outcome": null}');
INSERT INTO fieldmem.records VALUES (15, 1, '7c624bbc2d13aac3', 19, 0, NULL, NULL, NULL, 1741080600000000, 'episodic', true, NULL, 0.5, false, false, 0, 0, NULL, NULL, NULL, NULL, '\x000000000000000000000000000000000000003f00000000000000000000803f0000803fb2502d3f0000000000000000', '\xc81316de291584de0100986cd5a077390d300200e0c9924c2ddf3396030028f17e6dcf8ac4bc010040e152ace7ac418f0100f0fc42039fba3776010050f8b57ef1561346010018f41ef6fd6f6f6c010008fc2d2cc1448a7d0100cc1316de291584de0000', 'Task: heat a potato
Outcome: succeeded
1. take potato
2. heat potato with microwave', '{}', '{"task": "heat a potato", "steps": ["take potato", "heat potato with microwave"], "success": true, "outcome": null}');
INSERT INTO fieldmem.records VALUES (16, 1, '2622dd9d5509b4d2', 24, 0, NULL, NULL, NULL, 1741080600000000, 'semantic', true, NULL, 0.8, false, false, 0, 0, 2.6993126575097337, NULL, NULL, NULL, '\x0000000000000000000000000000000000000000000000000000000000000000000000001002ce3e0000000000000000', '\x783a7a7f641c38ee0100e1ebc460b629ce26010020d40f22980b7da20100a0a8c2514ffc1da30100a1a8c2514ffc1da30100e4ebc460b629ce260000', 'Dates are day-first', '{}', NULL);
INSERT INTO fieldmem.records VALUES (17, 1, '1530c4cb0948fe05', 27, 0, NULL, NULL, NULL, 1741080600000000, 'procedural', false, NULL, 0.8, false, false, 0, 0, 1, NULL, NULL, NULL, '\x00000000000000000000000000000000000000000000000000000000000000000000803f8e5d133f0000000000000000', '\x986cd5a077390d30020050f8b57ef1561346010008fc2d2cc1448a7d0100', 'heat a {a}:
take {a}
heat {a} with microwave', '{}', '{"task": "heat a {a}", "steps": ["take {a}", "heat {a} with microwave"], "episodes": ["5989a685fe7a7117", "7c624bbc2d13aac3"], "cautions": [], "maturity": 0.45511961331341866, "success": 1.0, "replayed": false, "sources": "e8074f4f33204e45", "wordings": [["2ef41aad93"]], "values": ["fbf3d541f0", "e5a992593c"], "centre": "nKFapAqpQSSGJhurYR9RqZsp4yZNoTun5qwUrL0np6IEoLEnGqxkr+intJ9vnjahIyfoKFMkUCuhrIMmkqY4oAWtgRQHJf0j3KaengirbKWULJmsfyP1HBkmNyxbrPyo5iZ9qbSk3aMvITknSSg8LQiqKh5DGgGn96L7kj+nS6IFJNasGR8GqNCpNp7fKGcpPSrQow8j5B11K4MoRydqKxadlKpEp5wnuquOLVIuY52UBTKh/CiEJu4poiSmKTyrXSSOqsqu8iw1qCahF655DWUks6aFHWYooJ9ZJeCryZphnWonTCxZrSEmNyxFI+KQ0Jj4HqGqbCeGqc+tJ6EAgD0ieiwyKhQjOis2oeamWCsbKwkZwCy4FiWpiCA8JiChNyAIKq+MU6W6q7KeoyihJxyt5CDapAWxp6zAIWWjZqq8qwIpeaXPFmYkLaS/oPAtcqE4rgUtRix4JzAqkiFZLyms3KqrKN8ndiaIqQglpydeKjCkS6pyn96etiO4q1KiYK1Cpiiu663Kpp4kFSm9q5wso6XrqCcpNyrDJEOruqvWKJakuam1qfGn+ql6rKsn4yxjJ3mqx6wELa4gBqgAAGwiCarArEMtCyuxqh8nrKzFqi+nZ6bPr8Giian/KHQrHixkLLot2SonrhIwjS0cLPWts6BuLtwk7qWopAsnEa6xDQcpKKh4MIMwt6LNKhUr8ZxeqM8eeiUop7El7plSpewgvix5LLyqq6yjqBCi/Sdaq6yiMCJgpDYoaKomKu8thaVFKSGsIx4WL7+o+KstIKUl3yY7IwCrjR89q1EtLCd4sa4oRqm9Fh4ou6xWLvskLqvhqoEqwR0wLSMsMCIAgLUt46h2KgoqfCzvrF0hAqz2LdadRa9WKkAsqix4KNqdoyrDJ8idF6jFJ2sk+qhPpuMsVyeNJ1woQSyYLkOtc6k8G2uueicsqjgpXRhuomKs36SxKzQZ1iBqrEKrtKpjqLyrzC6RLJ8lRS+rKYangq13Jm2oXyizLKomeytGKOqi", "embedder": "Xenova/all-MiniLM-L6-v2 (ONNX, float32)"}');
INSERT INTO fieldmem.removals VALUES (1, 12, 10);
INSERT INTO fieldmem.repair_links VALUES (1, 5, 'join', 0, 0, 0, 0);
INSERT INTO fieldmem.repair_links VALUES (1, 4, 'prune', 0, 0, 0, 0);
INSERT INTO fieldmem.repair_links VALUES (1, 5, 'expand', 0, 1, 0, 0);
INSERT INTO fieldmem.repairs VALUES (1, 1, 1741080600000000, NULL, false, false, NULL, 15, '[-1380483636239247472, [7114078720054742352], [], ""]', 'What is for dinner?', 'What is for dinner?', 'Odd, but so it is', '\x160586bcccc7bb3da577c3bcaf92653dffa5ccbd56f3e7bc439caa3daeb9eabd4b072d3d26c8a3bd39d91e3d9c3acbbd3cb91ebd86d111bd492d263d4de5a2bda14fcc3d835c03bdba54cc3b74aaa1bc0ed0fabd8299853c6d8a963c915feebcd6c8c93c0a42263d1bc7133de07a2dbc0c86d2bc5a9cbbb92c6cbe3c7f7a583dc8bbca3cbf38053d452389bd974d823cb722513df5c42abd3826423c2a9e383cf41caabc5417dcbc191f763db4e132bd72314f3c0501183d369de5bc07c20e3d7d62ea3cd7eff03c5a0bd2bc9e70533d4df4a8bde5110e3d0b38f53df556163ce7c353bd1603cfbc284b98bcb2120f3da43907bda1adea3c3aa725bc44fb183d8b0e1cbd2fb3b1bdef9453bd5949b03d2a364ebd9620353d381210bd0bbecf3c2736863d2842883ca6c315bdf38b8dbd4efea13dd16dadbd07594cbca2296e3d7e78a6bd7579a13cddc7733bc0ed10bde69e04bc3f5a0f3c9a160bbcaf88493dfef656bd6f97dcbc6e749fbc884d243a0eba833c83cebebb8630c3bd4d85703deb064e3b3bc991bd6c7a05bc3db0e63d83fb3c3d63eb5a3ca18a873d28cd01bbd9562fbdbeab443d50509cbc0038603d7145dc3c7c3990bdda8167bc62f55a3dfd78fabcfa452ebd6d1e85bddc2edabc064a763ce7172bbde427683d8bdb8dbce4529ebc53f3d93dac1944bd459e743c329301bddcd204bd54a99d3cf81b108a1ddc83bcf99da7bd4f3d293cd9c1ed3c0746d63d324bdc3b27f8393d94b597bae99bbb3bf52c9ebc1cf26c3d54315fbdda9a4cbcadd1793da2a5b13dcb29303d522d5f3bc604973daf3f173defe8a6bc92db6dbd77e8b7bc1ee0783dabb4953d25c33fbcd33607bb5e62293ccb5513bd0707c13c79fc51bc090bda3b7e86a23da77b113cc06cf2bc0e5a79bda8fc7cbc039f1fbd8ede87bd487fc7bcb166d33cb15ab5bcb13f47bbe30431bcf397e73c412364bdf166863c0e90ad3ae46e6c3deb4025bd4b042f3d90cd8a3c0ff4a0bd05e5743d9e51403bc8a696bd8e674c3cc47e873d92cabebc8fa09c3bb28c58bde6425b3cd1722ebbc936f43c13d4543cc3840ebd24d9ca3c845a6ebc49de08bdbbfa843d1ddad2bce1a021bb0dd4943cac99e53d1c327a3deb3f013d61b0e23c6df7093d4a8377bdbbc69fbb573239bdf841243d04517c3bcb3b85ba5a7c493d438e41bd0bdc083d535369bdda119bbd03877a3dd54b23bb828617becaa110bd1b552d3c044f4dbd034c39bd4bbba7092fefe53c4a61b03a1e3b06be2c8d823d71de913d657962bdf714f9baa0f8f0bd6053c83b405d723b29daddbdc11415bce0385a3ddf4e4dbd587f463deb13a23bbbcdc93d8b25d03cf8a5563d8884bf3c07a70abd4763943d2485093d2612e1bc3e7b4bbd0450a2bb04a5ae3d3a97fdbc471bc3bdb4e568bccdcd893be5adefbd4eb6f73c7781d7bc37ba743dfecfe13ddbc742bc2ed14dbdf5f561bd66e2443de828523c67a1f43c1861c33c1ace3f3e1adbfcbcb69e243de485e7bc4e2d5b3c4a26ee3b17b9cfbc28987abb34282bbdef06b93c6eb13fbc90c8bbba8d58dd3cdcc75abdccea94bc6408163c43bce53b0f4403bd452c043d7278bfbb791db53de0a394bbfdb3343d77028cbdd92cecbc38144bbcc5032c3daa5424bd7157c83c686ba93be1ca933d1848a1bd9203643d8793453c1c1c56bd0571d13ce862cf3cb886cabd266fa1bd9771ef3cca4dde3b0cb461bc9de381bdcd97813c2aedcc3d31696d3be100ed3caa356f3c966ddcbc5a7b9d3dab8d653d0102863c115f8cb27f2f633dbac6d9bcb55e0ebe3c26ecbc5f7b66bc919498bda25d1a3db4dad0bdc111823dda06623cf6e90bbdcd7b233c3c92fb3b1508a6bc264be33ba5fd263ce88cd53d24713bbd2956aebdbf262e3d712d1f3d730ab9bc467d11bdcc2d143cfdad8d3de6ac913cfb36e83c60101f3e6ff7d73b4442fc3c043f18bd7a93063a0dac1fbd1fadd63c6a07c93dd66250bcfdab8ebdde0ba6bdddc7463d9f635abdec7cbebd7a2839bdd5be8abd5005f7bcb06568bd18bac53de3bd1ebd5b56003db9ae92bd4caa6a3c49d9a7bd9ff0fc3ca71096ba2be5b9bc35d4f0bb9dc8243d9a12163d130d93bc229cca3dc6a516bdfd09843dc366a93d1df3b6bc4a8684bd');
INSERT INTO fieldmem.revisions VALUES (3, 0, 1741080600000000, 'My tax return is due in April', '{}');
INSERT INTO fieldmem.spaces VALUES (1, 'ada', 31, 'Europe/Paris', NULL, 1741080600000000, 20, 0.525, 11);
INSERT INTO fieldmem.spaces VALUES (2, 'bob', 4, NULL, NULL, NULL, 0, 0.5, 0);
INSERT INTO fieldmem.turns VALUES (1, '\x651d865b9912b4804458b860', '\x7cb94d2a3ac4e6df14dd9863', NULL, true, false, false, NULL);
INSERT INTO fieldmem.turns VALUES (2, '\x651d865b9912b4804458b860', '\x045d8bd72d93586360ce195d', NULL, true, false, false, 11);
INSERT INTO fieldmem.turns VALUES (3, '\x651d865b9912b4804458b860', '\xbe82a816dfec7fd1bb97d5e5', NULL, false, true, false, NULL);
INSERT INTO fieldmem.turns VALUES (4, '\x651d865b9912b4804458b860', '\xedb5c6b208836ffca96589c0', NULL, false, true, false, NULL);
INSERT INTO fieldmem.turns VALUES (5, '\x651d865b9912b4804458b860', '\xed13b066f0e7bc0673cba136', NULL, true, false, false, 12);
INSERT INTO fieldmem.uses VALUES (1, 1, 1741129200000000);
INSERT INTO fieldmem.vectors VALUES (1, '\xf18df73c3406ea3b5d7dd6bcf3f6243c524fcebda9a085bd40794c3df5585bbd4ff3d23dbd2c683bcfef193dc60ac0bd2dc4acbb0c51213daab7ffbc3fff243d426ad53c41613bbdf820513d008ac2bc32a7f4bd6acbc13dbee4c63d468755b91aec59bd1afe883b21e7043b33ebad3dda81003c547cc5bc88e8873c71d9ec3cf230953d43bdb9bcc151d6bc765c03bd505898bc0de04d3dc116fc3de3b5043c0004d13c00add93c42ed943d09beadbdcd4013bd8e5271bd9a7351bc25a0003d548c323ddd4218bd09b201bd6ea668bd08c05abc7cb6a63c8a4961bcbeb6a03dd322793c93feaf3b6963c6bc50d8ae3b3bd336bdebe5293d21338b3c4701073d768ebcbd8b6f4d3cca4973bd7f5e8bbc36300f3e4d5b2a3dcdb0eabcaae9b2bc05f2d83d278ddf3c7b54853c988444bdaf9ec73d5950d63b4a6bf93abe47a2bce21c19be30ea03bd424aa6bcf3f693bdb332a53cf69d023cc363123cb729113d2e2bb2bd2688f0bd2a7d043d174e11bd4ae318bc5c0209bd5b96f93c08ef0bbed8cb0dbd5938e2bb2ea7c8bd3a65b13d892c0fbc3be1ac3a943c813c47dc993c8b509f3d0e90303dd0b290bd9f21323cc15a683da09f33bd4d6d74bd1bac8abc08fcb43cbc6f4e3d4d7dcebcab614ebb11380ebdde5808bdff5b203da2f50f3d1279543b565c863d145a54bd8650023cd17243bd0a373b3daaf001bdda504d8942bdccba82c9b73c88c2383d39c29c3d0bfcd33d262a13bba74431bde533d53c186109bd3137ccbcf69e163d5c5b65b8a87328bd077548bddc8302bcb454693d70a70dbe07ac213c79a3313dfe5f48bc55e1adbd7383dc3c8f80833c270150bcfee8553d79a1993c6635a03c2b509fbde5561d3ddfdf633d3381813d065485bc092ad1bcbe795dbd41adc0bd6b0933bd4130993debd9e6bd827e22bd6697b93d7348843da48248bde0bfd43d42102f3de93b93bc739274bd36c6413c16dc653d7e130a3d49668b3c9b29d03c31d45abd2aba163d4e6806bd1aa3dcbd9467a1bd29e3d23b5463253d2618e3bc5a3c113d433882bcf811aebda361733ba895173c68f13b3d2195a9bde896e5bbf910e7ba822c9aba34c7cdbba95a5b3c2694e4bcfcb8dcbcd868b9bd098f04bd99911abc6d6729bcb2229dbc4cd2d23c072774bd19e3933deea67e3defc107bd04f96e3c1750aabd461b413cedc2853d23fc86bd705c3c3db0c8423d685b8bbd843db13deac06fbce92b87bdc0bb303ce318de087c617cbd5b0c3cb96e4dd73cbe47883c01753abd6b698dbd4ecb063d5995923dd5779c3c39b388bdc7dd01bde094763c2255003eacbf91bd1d00f73c402d353d21cae2bc854a053be0a0b73dcbb68fbd3ef666bc35c77f3d864aafbc5254ac3bd41ca0bca2dc093d0186a13d6ea20c3d1a18fd3c869a4dbd6fa384bc7508de3c4ca233bdcea2de3ce72cb23c3d93803dca3937bc41e367bc617a9cbd88d946bd2f0e7fbdb237c43a51e02abd4cfdf03d5c7c803d49d75ebb49bd0c3d61e1183dbe17243c56c5883d086605bc224560bd2581db3bfe8e0bbd081abdbc702479babae4663cfc4e89bdb271673dc9fe6fbdf59879bd1a6d593d2da514bd1458ad3b68b9fd3cfc98b0bc94e498bd0d77eabc7ffe30ba5a25dcbc6f06553d83e9043defa73ebdf2fb10bd41049abc6a19fb3d6c5e953c52a281bdb60543bdde50cc3c23f776bdea0a4cbc9adbc93d7f95033c574bafbaab5e76bdb8c39ebcf9065a3d5f877a3dee2fb03c3d8dad3cfb14663d59b927bd7ac41dbd1ca057bc7aa86db21c927fbbe2c0ec3bb285183cfb3d913d5d08653dddf26dbbde205abc1e79a9bd77dcdcbca8643d3c7aad1bbeff9c85bc74ef1bbc3466903d38825c3d01f70a3daac5ba3d2af2363d527a07bc3408193cdfeac4bdc827f43daa88e03dfa350abd168344bdfbd443bda1a93fbde4959d3c953a4b3cd3d2ef3c96b449bcc8697f3dbb4a9bbcd6d18c3d55523d3d8904c3bb194dc4bdeb15e63cbe74dc3c7fcad2bc546e4f3d2624aebccba7a9bc9654f3bc17e1a9bd94b3863c9b709fbc26df8b3abae27b3c7034093dfefdfc3c4828e83cf392a63de4925f3cc48ed5bc5b3285bc20edacbbfd3de3bc8542d03d2fa4143c73cf573c7ace013deda01cbd1460b2bc');
INSERT INTO fieldmem.vectors VALUES (2, '\xeb6eeb3cefaf1e3d6a5655bca0e3283ed5179a3d4a7e173ed0f8eebc1a0ca13d208e21bd88d7d4bd65189dba866aa5bcd5d1cdbd4160003ddfb94dbd425a56bcaa408c3db717583da5692dbde62174bd750a61bc461f81bd73744d3d114cb4bb73ce863c9d8aec3bfac9e7bc1293d0bd55ed243d89f715bd264f8bbd9c5f663b0c892ebd90af973c74c4dc3cf3586ebd553fa93cc44b9ebde7b01bbac170323dd756b43d30e9663cc1eb8fbd54eaf73b024c28bcc8cb463c4c15513d49e2fc3c27a74abcde53e33da7b9063de480dabbbbb406bcc09d9c3cc202aebded46bcbcab64313d911de53b1f5d8f3d44bb923d98a4be3ca1204d3bc0ae85bd663613bcc891763c9d50a1bcf6b616beeec4133dfb39be3b1feb083c3b74233dde7923bdbf54b1bc4982ffbcc20b84bdb96f08bdef3fbfbc3c0844bd8b0a0ebd1441153de707383d4143513c328db6bcf778f6bc61a8443c1416ce3cfbb2753d88a4823d8e7406bcecd6b73c485e3dbdea1581bd199350bdd877813d727e2ebd7086393d8d6281bd94b1923de1225abd78468abb3678203de41c7d3d02d2243df9a4773d13ba2bbd061d873dcfaba5bc115513bc344c23bc8afafabd02db0dbba6fbcfbb28432e3dc0f958bc1d397c3de12c2bbdf024b43cee42153d202c89bd5968e33d1a79133d6fecbbbdc9ddb83d457ea83bccb029bd7104dabb9973003e577dd38843d9eabb436a68bde35807bd186ffa3c355cf93d5a3d5abdddb1babd39a1a13daa5b68bdde67d3bb255b79bde961b4bddf3eb6ba8ea879bd8277353d0f5e1abdccc3533d4b7402ba2c60353d58ab27bb82b2e03cbd32833c8e6d91bc4e0f02bd99bd813c58a0a03b3958a1bd3bff593c0396fabb3ea4423aae38803c4c089d3df08f1ebda125423d88ec163ceaa4dc3b9533823d878b723c424f543bcdba30be1ba3f2bc10618dbd6aa69ebda531de3cbd69bd3d60f307bd6da19c3dfd040f3dc52bbb3dfb34ce3c500f2dbd17dac23c7273ac3c8d194dbd44ff953d57e9943c3f7e513ca15edb3dd836083ca589883da59fb13d38a5e6bc4c1c66bc9721ad3c59cb143decc9ce3af7d20dbd354596bdf23ababcea232fbdcf1e80bd015dafbb956e203d359ca63c6ae5c93d47cf353c104b4d3d120565bce0a79f3c7deda7bcbb66333d1eeb923d11b6473c7413a7bc853e923d197988bc091952bd026a2bbd9e4de13cf1d21a3d47168f3c1cd86e3c9cede03ceb2de0bc053d6cbcc9839208b5f44b3d458ccfbca5b6abbd337ddebc1b87bdbd2437093d86bb02bda958193d1fed6ebdba3b0d3ed382ae3cc82917bda80b7dbc33524abc315bc93c13c646bd3586b83d9e920a3dec5195bc06a089bdd40ac43ce476cf3c1cd5d5bdd4ea6bbd3805a7bc8ae0a53dbf85a13de7d06a3c45195fbd9da4693d18e587bdc9e8953c5e99eabcec3144bd62f543bd01cb893d48bcd53c3478403d0b5557bd3855f43c56fc29bd703410bdc0645b3cf17896bd2028e83c3177663dc467a3bdcd243c3d87f588bc439bb13c04dc003e0188fcbc04a348bdb3e182bcaffe0b3c0417febc40d4efbcb8123abca18404bdd7e6883c969ee03c603ca03ce240a53bd439b0bda8925cbc775304bed4f19dbdfd9fa23dd32301bce7072f3dff5acf3c7b9a7d3d7f604abbce1a9e3dbe65e8bc7f9a0a3cd41fae3da11bfe3cb0ee95bc8266fabcdc1342bcda9d69bc6f6ec6bc424c85bceef8383d6efb92bd8426cc3af959193bf5a3953dc536223dfda9c33c779f0b3de08b0a3d70b26ebd338059bd413e68b2c37a4abd207b00ba7ca873bac20606bdbaed6d3d6bdd7dbdae8c373d9006f43c19a864bdcfbd843d2cd6183d0af70f3dcc855e3cedcf4b3decf6183c49aa08bd534dc2bab63f54bd6b8e673d9ca6cf3c35e7213dfee65f3d96ad133d1d5f283c8ec9563df0bf0fbdc383003d4e48d93d4a2e253d73d74c3a9981d73d8fe91fbce6e4863c74803fbd4f55f1bdf3e14cbbb75b983ba10d583da045c9bcc1705bbd823dc4bc250d8a3c125966bd5a544fbb69da49bb06819c3c4ecf89bcfed0653cfb3f28bd0f55ffbc6b085cbd7ca3e5bc8a9afcbc9726973c18e6e43c8125febdec6316bd80337abdd51cb5bcf22c343cfb996dbd1ac1c13ccadd7dbd0a43113c');
INSERT INTO fieldmem.vectors VALUES (3, '\x5b4b9dbda9de863c8f47a23d2f3e16bdb427023d5d7018bd2f31ab3c7f360abb3575e3bc56ab823da539863be806d9bd3c67debd4de484bd96c620bd33abbf3bddcbac3c788f613d70d3283d92b07eba6600743dab8b253d0ff249bdd13787bbe47ebf3cc43cde3cc23ef8bb62ba29bda2f983bd6978d8bc5a54c23cfde3b5bc11b81bbec2ce7cbdad4233baed4c053d8ca8483d32884f3c75e5553dbbfcd1bcf633e2bc2c00c43c4c8a8f3dfd48c33d37e5633d67c8d6bc93aac2bc301b913c605e9e3d608c1e3de4bad3bc331390bdb3ddf5bceacd113deb16dfbc0dba29bd6c25cc3c83ff453a82d854bdb39b91bd59372dbd25d65fbc5452bcbc1b0d75bc10688f3c0b13423c81f4c33d094049bcad9a5ebd262196bdb78e60bdbb5c49bd4f36efbce95c853dee929c3c6a72163d16d4b9bbb25db73d4fa56fbc9f11de3c6ee8bbbdcd483c3dda8cecbc7ceb35bd5bd8d53ce2a5753c66839c3c096aa13d08c4933dcb96973d230d3b3d323aaebc0af3293db080393d2ab303bee96898bd8f4e603d7b3b27bd7e26843ddcb5fc3c449b5b3daaae183d8e6694bd55f30d3cb329073d0b1b863be77afd3b4205f63c421735bd571cdbbdaf51193c018b57bd1f18d83c78b7aebc4cc29abc41bf253d0630edbc162519bcd809153d64fc9abdc20a893cd099643d24728cbd2dd5803b4c931b3c7bf551bd603f633ddd2d5989be935fbc3668363d7f40623dda1c6cbd8332ab3ab85398bc5f2fce3d4ccc01bd4cfc973ce3b7bfbd8ea05fbd7315873cad38fbbcd13eccbd04a422be551e443dabfc2bbab84bfd3c0e86eb3b9c59b43df21abd3cd48808be43ab2e3d278092bdaac4813da2418d3dccab97bc9eaf12bdbfb64abde42a173cc780143ec6ef01bc8696ec3d2ee20cbd422536bbf6401ebb60a71a3d1d6f813c1b80f33cfd055ebc4ed4d43cf92cb3bc89d3753da66951bdd0545e3c1c51c0bd2378d93c5bde8d3c3db0a43d31192fbd03db6b3d4e5d12bdb0bba9bdd8f591bc775f8fbd90bf3a3d0c7e763d0649893c7a292c3ce9d6d4bd3f6bd93cd67bb0bc7794b3bce98b1abdb21d09bea41d91bddacc0d3de3d5d63c32e0223d104a173dd024c4bbf4b107bd2d8a88bb789d683d24de6d3d904a76bc1d88b1bc8f4cf5bdfcf3f33c4f44203de8c54f3c7cd9c7bc346c46bd9badf13b4f44003dcbae233dbd05133d62bf303d3a94173bed0695bd272a86bde179d0bcc189cb3c2bac03bd0e26f23bb118f107a280663d65e128bc1896023cdd8fb6bccd7222bd7dcda9bcde29713d1010ec3c502908bbb089ea3d27667e3bcad8b2bca5a7a1bb4b1f7c3dd933ce3c6363e0bb7cbba9baf677ea3c992e753c6ad74ebdae4c6cbdb7a9653d347c4b3d82b6ea3cd1756a3c49e486bcef1a9fbd5ddf0c3b9f6c1bbcee33903c1f79163cf23f60bc67fe34bd7a1f36bc3c3e023e74f60fbd8d557fbc923918bd552383bc5ef8253d43b8043cc4f7b83cee05dd3c9ccede3c013aa63a5ce402bdcda4a3bc4319673df80b003d3d44763d7e851ebddf52fd3c6584523ddc06c83cc1ed553d768c8e3d34b5a93df6d35bba04a0e1bc00e93f3aeec7c7bd4b7328bc6ac4223d969e5dbd576b163dcc5fafbdfd8b423d021833bd0d9d123e126e4cbcd12422bcd686973c0deb7dbc2a8d49bd5f853f3be802343daef9ae3dc0c37a3d12e18c3d54e9fc3c5ba6153dd925903d0d47a4bc3ca3f73c19d56dbd7fca74bd6136443df686733b5501573d1166c03c09f4b53cd621263d5aba3b3c0d71933d248da5bbeb9690b22cde9e3db94aa0bb07facc3cf24bbb3cc53830bbfb3bd0bd238f663c0fe0273be5b54dbdf9d7e1bdc50d1a3e4dc6adbb768f9ebc91dd983d7c3d6b3dd0345ebc8da402bd5a3b1fbc72e0ecbc8cefce3b9ad963bd1eccd8bc5bf6033debd26fbd0dc06b3c2ae501bb65bd90bd598ced3d1ddcd33b1b94a5bc62ff39bc972ba83c29d1ffbc3de8f9bc362ddcbd3d06ef3c75660c3c19a9273d79b8d2bcec15a23d9fe02e3d1cc4eabc4c02183daefb813b63adfe3c5328e9bc70bd34bc4410f7bd3327b1bd204b91bd858d74bdc59585bd80b4293d4e827abdab7a9abd62b3da3bdb70a1bd36c2033d958c58bd99ec02bddf177d3d7bd78ebdf466543c29c0d43c');
INSERT INTO fieldmem.vectors VALUES (4, '\x5c3b34bd635a943c7fe9d03c01578abca09f56bba7617f3c919261bcd285cbbd671a383d322a00be6d6a3fbdbd50debd53d315bd8ea6c4bdab9cfebb6d03f3bdaefc4e3dc6ccfc3bf52f8abdfaf6f83b08ba16bd514ff53b6e5d533c2fde98bd439c903bf7ad91bcf03958bddab0343cfc928c3cd69c2ebdad07713de3ce173d73c5b4bce044943cd20c1ebd6eea0b3c120d163cd5701abcd6cc20bd7859aaba1b5b963d84508dbb4d1405bce4d1c9bc6abe863cec5d923d1a38353cd8437b3c2d10cc3d759784bd2ca0a5bd731a993c804dc7bc4463d0bda97446bdb4c67f3d39ba893abd0c61bda30ff73b4cfb28b9534642bc5b52f6bc4a5690bdc310683d0d63f5ba98290f3d6351a5bceb3ac43d14d2a63c3fd99d3d65c004bdf8837e3d53c0bbbd249fc33d418728bdf16c293d6f18313d225fdcbded22be3c28a62c3cb3ad76bd5732983d92de053c3edb243ddb9185bd00ec433d2fb54a3d1a87b3bd3bfe283de5d4673a1fd0773dad3ab0bbacc206bd4eff3a3ca4cc913d62c33e3dfccb003dd2b305bec07cf8bd3ab6193dc15f1dbc8f638c3dc3fca73c75a7aabd7954913d01284d3d702e48bdba3600bdbe8d163d7f3614bdfb87a13d37bff73b7c470a3d890e60bdb17c043dd1948dbc8766403d3df562bb2ad79fbd29ca003b452f6abd21d0b1bd2ae37cbd95e088bd07adb6bde885b9bcbac8753de02c3089c5c79b3c96611bbd04d0963d28e5fb3c3a011e3e5228223dd811af3b485ad83aad15b83b6ac099bc03fa06bd3d902dbd4c5689bde6b8053d6af3183c116669bd358eb53c0c24433d9d1d02bdfcb0a8bda9a2aabb8ad5fcbcc79afc3c5450f4bbcffc78bd558b8abdd18e813d489e543cd2a7ef3d97cd533c1a55f4bccca84a3dc47f733d187e9b3b1c1a8fbd2c0c223d349cc2bce855cd3c84d5383ca2c4043b1bd7c33db221533d760c1a3c9570c73d027b84bd2b9825bcf9c5453c87380a3df58ae73c3cf8a83c21d3843d222ca63c70e79a3cdd8c7c3b35032c3c91a316bde21e4d3d3c9b443dd64c85bd8cd7773aeebc79bd8362b03cf395f73caaa6ea3d360bc6bcba5d743dba1254bde9f8d4bb62cf913c207401bd940a71bdf6351c3d3d1d883c57a651bde93e4f3c7c5c3dbcd7e1803dbd8fc0bd95a69d3d464ba9b9f4be3b3d1d16d33cbc683b3d94b9933c28474dbd2c2852bd3ddd7cbdf7eb10bdf69ed03de2dc13bd6a23a4bd9f2fa73a353c6b3d343bacbdfbfba1bd954feb08fa3f8d3cea197bbd32152b3c80426b3d81bfba3d39cfd4bb9f18df3c0cc4243de03c883d7a29023a84c76f3c222885bd5313b23d656cdd3b791a9abcebc6523dbcc8933df05d3c3d7acf4cbdd2cf023d288693bd055592bcd3d2833dc960e63d15ee593da756183da2d89c39b315433c8a689dbd589a12bd3c16283e45b37abda1023ebdac886e3c6dfd9a3c6f42c93c25119d3dd34309bdb99d8bbc6022573d8935613dad2709bda068f9ba5defa03d62ec833dc6b6eabc84efe13c45e7a8bdfa8188bd434a4a3cd7dee63cc9be7abce6bb45bda055263e04b7593c348bd53b2eb666bd626a36bddc4a07bd56ccd63b269556bd3dc4a1bcc64749bc24e18bbd37690d3dd5c3fe3908058d3d8721cb3caa6e1dbda30983bda4cea43d68deb33b6a60053d33d99ebc7591cd3c410a523daf25033d27c0cebc71d5f5bc1a0a4cbc62e2efbc5acd7abd628eedbc071f29bdc4b518bd17ec3abdedbd3b3df69ba93c16fa773a4d1beb3d372edbbc953d94bdd8c86e3d3e67793d3a27b33d0ff56bb25d15df3dd56e253c151ff3bc1e32673dae8df5bc8cb84b3de892ef3c690d32bd739b7ebccf5bd63cf191f3bc43ca943c2c305bbd80550f3d1a1a85ba1eda4f39b2732ebd63e713bd1afa33bd3410fe3c430e8fbc9a81a33d2289593d84a539bdabe5013b5b028fbd42d647bdc91abcbc826985bc90c7aebcfa94bd3c00fda03c02d61fbde6556f3db57a3fbc4486303d1dc9abbbf762963c4cea8a3db665943c447389bd37500fbdfe55c6bc9a9f95bcc354b5bdf8f409bd5c0485bcbd17883d7f18c2bb16ec0ab774f108bd497b903dc8ba503d0483303c2f9ff63c8e33dd3c232474bdb98a0d3df73ba3bd3f29eb3c1ce507bc2f127a3b54270339f68e2b3d');
INSERT INTO fieldmem.vectors VALUES (5, '\x5fec8fbc0249acbcb361c43de49f91bcc9dfe6bc4bb56dbd5ec41abc29c154bdc529f93c6e3a19bcc6e92bbdbb9a0dbd2fd5603dc78a0c3d40d38bbd4b5c153dda96aa3cc758da3cf9f58e3d91b5223db4fe8fbc9dee3c3d0117be3c1722953cd317c83c04a3833c99e6bc3b5ae231bd0da919bdb49737bce4864ebd0234c0bc6556b33d8e49f43c3635b33cb23ea1bda1c133bd41186fbb1ca90b3d141292bd363e69bcd5590c3d9855633d90f7d3bd7c7ad13d6cc07b3b61e6e03d8e6e6bbd676aca3df0e19c3d6ab3033c3d2b8e3b6b37803d761d4d3d32c0be3c54304e3ca3fbab3d87d3a43c90eb5b3d74d46cbb0373ca3d31c81abc0d1ea1bcdea0ce3ca5b61fbd4430f0bcbd090e3cf41d3ebcb6ffb6bc9795923d5584fabc747a6f3b7b3027bc0c690b3d8f54c33d07179bbde4f1413c577a1b3deb16653bdade7ebcd47897bc5b3929bc0f62093daead6ebd4b88683da6ffcfbd74b1163ebb687ebc7e61f53c481d36bdfee14fbd0052bfbdf8a6763ce24f833de82d89bd98cffcba698559bd96ebad3c644ea73d0e2e1f3da5d247bd171ed3baba15c93d48c889bccea2133cee8273bc74363bbcf754533da7824fbb5c595f3d7d88bbbd0d431a3d87b7533c75bcbc3d7e38ff3b1dd456bd0162d1bddd9682bc9eeb163ddeddbd3c9dc6d63ce4dca63c45be38bd15c0a83dabc3cc3d256985bd3f86efbdfd3c5189f1a72f3d2028a0bc826a223d3ad269bd49c0ed3cdcef39bd2329d7bc390ca0bda0b9d83c371786bc18725c3d613a0abdd465923dd428dbbd4bc6b33d271f613c6b35f4bcfbcb13bd15bb0f3df8beb93df6ff39bdc2e4db3c05a255bd98f9fd3c934e083deab5943b3f13d73c80e851bd837f833d4d84fe3c85a6a53c4b8716bd478a563d25ef52bc1c65523d582cca3c277cc43ab15cf23c554a28bdb0395ebde039493d7bbe33bd8266bdbd1934593d043c1c3d80ac2fbd031149bd4cebc93d28f825bdeb6b633cbdb3fe3c795ba5b927c9b73cb786d4bb9668d5bddf7b6ebd2eb09b3d6cda6dbd6083e7bd758b943c511ea2bd8e2df9bcc40ed53d6f9682bd32afb9bc98d7c4bc6b1c74bdd1f38dbc864a7abddeca0dbe4aab40bd872a1ebd9d61bd3daf7f403dc2fe87bdd17bc13c0e44ffbbaf90e2bc0f9ac7bc0a2759bcfbf6c1bc648f9bbd45556bbb6474d13b0f23b9bc8ef93bbd6e12d23b73b9a7bc4650413c9989d53cfbaf8fbd220d90bdbd24ecbc6a83703d4f6e023c1f855f86c9c377bc983b8b3d1fb9953d5643033dc16b34bd1f6952bd50bb4c3d5c3f863d6b2d7cbd1608153cd66c0e3d7280bcbd735f8abd4143623dd53e5ebc1356653d1deaa53daf420e3da774a93ded6bf83b11af52bde75b1c3ee10aa63dcc2536bd0bae9cbc03e40c3de1909e3c9869393d64e90ebde8a52a3def280dbd9510ccbc7281c1bc43949fb96507cebbee259d3cf072f8bdbf617cbde5733cbc03fca8bd78347fbc650004bb466e3f3df64e313d81c9f43cf842a9bcb5ff923dba7fd63a4a811c3dc37ad7bb9b13433d08ff363c9cf20a3e4c1691bc6675b53c8e5a0b3cc948fa3a5b7c5d3cda635d3c6ace43bd4d6eaebdd0d5943d9418833b824a22bd2fd3943c1fa87fbb18a785bca00c273cfcce0f39e2c5b6bd031be5b8d7c7c73d1e7db13d4480813c42ac9cbcb099903d40c0babc3845bcbd72cfc9bc8d7babbcabee33bd6f54c1bc84adb13c24bcd13d54aab7bd1f8d94bc76bbbabcc2491a3d85881abb9c43cdbda77036bdb099373df7e3853d2ebacebc5d65543c4f6a90b2e6f7b2b9c29335bdf45e47bd9d51303d5445d73d5fa796bc39f1d7bca0d71bbd1b7884bde0ef42bd636fe5bc70d8d93c95f6f3bb43677b3d4ac998bdf2d54bbd6953363d1a91d23c38c4dbbca85f85bd436dbbbd33e81bbdcdb25e3c8a0558bc82d53a3b91bc97bdfe40903d0ff29bbc72eb70bd4ab758bd886a9f3c27f36b3c73b6b7bc294ce9bc1aef7fbd6c3ebdbca3f9c6bc7c2469b91672df3c619878bd9f1a2dbd6bafad3dea47a03ddb7d603cd6621bbc28807cbccdc15fbd500136bdf437963dd7bf2a3c489805bcc333c33c420f25bd12ac8abddb05adbbd0148e3c449c39bdd30edb3cfb95a83b30b9873de4fb33bdb0ae913cad79093d328845bc');
INSERT INTO fieldmem.vectors VALUES (6, '\xee0de3bdaa492a3bea8b8fbc3ededabb9069a6bd671e103dc4f61d3e1ce4f9bb4461f43c4cc30a3deddc443b50fa86ba6236913d0bd395bd963589bb6d203f3a6d68ffbc52e21c3d215e21bdf16819bd4f3fe7bcf3659abc776c8d3d485900bc33017ebc7c29ad3cb204f3bb1a5718bd1bb7bdbad102c9bdb73fa63c7ae38a3d15269dbc1c4839bd92ee043d27cf1d3de3a301bd371c513d98fe203cc52520bc77d709bb3ac928bd8c1c8ebcdae137bd07dba8bcc133893d364603bcd8f824bdce7c813d353c793db72102be34743bbd5c71013abbe0a13ce296bb3da1c7adbc5d6c0dbd3d2a7fbc40d1083dd0209f3b6a0383bdf5c9bb3c4274a3bdddb2183d4de4993d7170053cb4a337bde22736bd412a92bc970ea9bc543d963cfbc0dcbc9066a5bd01bb9e3bbfa28ebd487ef33bc39a853db9eb563bc84f663bb809ab3d29c508bb5fc085bddb91bd3dca0697bd13d108bd7c1dfabca09156bdd74b533ba445b4bcf25d40bcc94ca23b195acb3c270c8cbb9cf4ad3b7bded93b3ddc33bd73ac9b3b3980f7bc099308be1baf0e3e1337753dff97ce3c79d2673d4930b53c5e5eb9bbcce8c3bbd814073dd1e98c3ca5875f3d7fc24bbb8fdd8fbba9ab8b3c13e9d4bdedfe92bdd9f5ee3d7d8bc6bce529bf3d913d793d7eef2bbdff4b99bd5e3e6d3dd0ecf33b868713bdfa5547bdb0a88cbd115a953cbad9593bb3c9ad886b70dcbc371573bc3b11883d9e877abd7ed198bd437c39bc8a877fbd348ccbbc23109cbd30ceeabb60b66e3c0a1d043dbf93fcbc43c0ee3b61a9d1bc2d7ded3c20099dba3c7e96bcb5a79b3dbf3bd6bcb7b309bd5043ed3b5a359fbce26cc53dd1ac673c949d0ebd7d8db33d92b36fbd8a59d0bdc803913d2646ea3c6361943b728c46bd6bc6293df14d03bedee218beea90bebcf4068ebc015fd5bb948208bc95b0723d11b3c8bd4f8c8a3b91f11fbc36b0bbbc77c0183dec81853d34a484bda6ac923df61a813d5fc0d3bcd1310f3df3ecb2bd48d7b03d5aa08f3d4bd7e33bc08c983de2be173ca2ddd7bce9b65ebdf9afdb3d17fa493de9da883da02a09bc56f2d1bca6a5afbd05098b3d103b79bdd5f3673c1c8e4cbb5cfd24bd6403913cd871623db6908abd4bca34bc8184a0bc3d2e213d720d373df4f25c3c763e243dadb3013d817c27bd6271723c8627d6bc2e4f8e3c2ab8ea3bf9960f3da4e144bd4fbf49bde30563bd69b891bde856243d5dbf0f3d2259d03c3d9254bde63b90865745a23d4f48e4bb50dbac3d9373fe3c3794493d16bc64bd5b54b83d4ff7cf3b217bf43c23b1143bacd82fbdc69e42bdf4a9103d5b8ab1b82df9b23d68eb8d3d45e7ca3c5232843da380ac3b06551bbc983d693ce372a33d342561bc488ea63d61125bbdadfd5fbd4553c23d261dd5bc6d2834bdb3cb863c630712bd3bcd513b2695d23b648b383d573deebdfda48ebd3df526bb06cab2bb7b70c0bcdbd8613d169a403d86bdcc3dd173743c51daca3c841e59bd32e0a9bd4e62533ca61a55bb8eaf5e3c114540bc63a7b03c1e59643d4c49b5bbc8cabfbc6a9c2cbddad4db3c6a3b133d404eb73c37d2b5bd719c4b3d3fc620bda87d9b3bcb70ab3d4aead1bc01368d3d48ac213da90110bc27f7933cde45a1bb9760b0bb58bfe73d70dad3bbc9ef83bc920d243d04e35a3d31f0813d3c40febce11dde3dd43a6fbc2d490c3d4adb3fbc7ade1d3acfcc66bd86e8673d66ea69bc929fe9bc8481913dd72781bd3c59113c87d027bcf1974c3dc8b0a53cbb606e3d7bbe3e3ad08e09bc3f7181b2f3ed0b3d287efe3c0b4b6dbdf8ad17bd1e4c9e3d9b19c53b7cfd91bd50ab30bdbc1c19bd1684da3ca998213de927523da4c217bc593abc3da013353dc3b86ebccc40b3bd1f3a083df0e1b23c72c701bd4266d73d5c4baf3b028e8b3d70a734bc819702bdb802d33de85b7abda4320e3df63b213cea2c733d03e806bcf171fb3c75bfaebd94907cbd14f74fbde98442bd022606bcb4bb563bd08db0bb9e95d63db3a281bdbfce95bdef4d9b3de66c293c13fc0ebe5dc11e3c9bc4b73cb9ccad3cec7d41bd4e2d95bd15e7babc92d18db98300c6ba58e6ed3bac50cb3cf0e1b23d79ca97bcfd90533c0e37da3c0cb8253ce4e04a3d15bab03b8b63c4bd6b2aecbd');
INSERT INTO fieldmem.vectors VALUES (7, '\x00f8813c4ad12dbd4975c33be6a330bdb90d053dc6d5ddbc658ca63cecbfa73d8e0dae3d3e8b72bb05a6f63cab8afdbc2c04183ca5a997bc703fc7bc6e73ccbc58383b3d2a75a13c58a313bd82203b3cb2f1f93b367f5bbd4032c83b7c98cfbcb21385bc5ceb5c3daa8d3cbd69cb383d12b8a7ba4b9592bd60825fbd4ea50ebd35c8303d77afea3c6abd453ddcc1c7bc8470dbbbb1cc38bc9f0abf3c0880aabceb229fbd4d223cbd64148e3dd735d3bc52578b3dfd694b3bf46a6c3a0f424bbd4e46c53d79ac283d0557c5bb323d03bc3729923d518c8b3d8cf8f1bc59d4a03d76631b3d6410423d50cc923dafe9d6bca381fb3cc6e39aba5299a6bca799263d248d5abc84f6183cbdc07ebded4c16bd967133bd08116a3dceadf8bc76e98bbbeace8a3d5f22883c26f10b3d08d5d2bd875e22bd464dd4bdc327e23de49dda3cdf6221bd6412113818d06d3c3c2a963d0e31a1bdace094bcde609c3c5d09a03d9d3db9bd13a176bd72138f3d3df32f3d0578a4bc3b33953d8f37afbdb82ef6bc92bc293c8c5428bd7cfc843bf5c6903d1bba44bd91933c3dd391983dcdbba7bb1b1513bde5532dbdd20038bdeb2198bd86d6bdbc1ab774bd4d1e23bd920dc33b3b87e5bc12e24e3ddc76993b64b5643d117fd43cac91a1bd890c11bde3ce94bdccd58c3dde1cb7bcd94529bd9a1ea2bad39af5bc2d8594bdcc00a13d18f21d892fff17bdfbcd09bdd4082bbda74a883d42a4aa3d5a09c1bc07b95fbc67ac2f3d9475473daaa2cf3c158b7cbb1df791bd9726d1bcf8965bbdaed4313d9e603fbc923f063e294805bbb45fa9bd2e7fde3cb4993b3d72f412bd0053cdbbf2e90fbd390b883c187d8f3d7d65acbc82a7dabdc41efe3c356a5b3c7dab5d3cf76a473d8743c8bc9f642abcc864c0bdf32840bd0aafeebcf44ae63c61bf653df3485eba416797bd0288313dacf3c63da1a42abd9494193eae98e03a3da7bd3dc349553c86715d3d53e286bc2104a5bc59b00e3d3e38e73a945d0f3dd5510b3cb34fdcbd1f4b1e39b78328bc0da0043dc376ac3df443c3b94647683c2f42313b8b690b3d1f9feebc8fe39cbd0fd069bd31aa49bce9b4d93cf290ad3cbd2e05bc1e34cdbd4f11863dae84543d4180d2bc240945bd5e9ea1bd98ab06bd4ce7b9bd838212bdeb1cd53abb66dabc16f09a3c5287d8bc7430dd3daf8d90bce55f82bded87c2bcea9a16bcd7f3aa3d31660ebe20e688bd53c2c03cb9c9173c653c62bb52ca2c87f207223afd5418bcb8328fbd2bd8c9bb19d49b3bd8e85c3da116023de02523bd05ad81bd3baa0c3e09cb023d1e1f833d6a7ca0bcc570f63cb074053ee2352d3dfaa884bafd17473d59731dbd5167d63b48785d3c4bd445bc108496bdaf1ac13df9ca5c3d0975ef3c83c2fa3cb573f9bc4603ca3ca65cc53dd67f25bebe8aeabc3a086dbd17d3a03d4455b43db9f194bd75467cbd49a1c1bdd62795bd84e62dbc02ff763db4b2ea3c901dfa3add85bd3d862f843b82e0a8bd10b11cbd789e053d8d1c29bd895080bd139c48bd209304bdde7f5e3d13e162bd7d552a3d4839733d732e6abd70fd09bd1a2bf8bb77d232bb4c21c73c0529d13cb43a96bcd28f453d709a523dafda683d7e1f4ebbfadede3d754c15bd5e2c4d3d0bb922bd77e0a53db104ba3b4adc6abc670becbca976623ad0f04a3deceb7c3d5ae9223de9962dbd6461f73b59582cbbe016293b8a1171bd03109dbc5c4200bc818bcb3bbdfb9d3da4aa97bdc94dd0bd60853bb971d4b23cf386eb3cdffc70bc758325bd97b382b2e65843bd3f26acbc7513913d0fd8a1bd781ec7bb199e82bd9ca0323d7e7d933cf830e8bcca8a16bd0c9c643c8b40d7bc8f58b73d6a1b163d3d37f23d2845fb3cb661f5bc070500bcb39f06bd8e9978bda2a91e3d95b869bd4be38c3dff9e013c373a043d8ba75d3c9b9a313c783cbc3d07a5f73cf852993d40acad3db3a007bdad3648bce9fc11bc405d633d6c04af3b1c1c4b3c1481f4bc14584c3c8d2679bd6e82b2bc0dff8cbd4f1475bc08e1423d29d039bc05e049bd62a8233d128244bde2d3023d4f53a1bda4898abd0e2b8cbd97a45a3de04a063d1fb7af3cf1f07bbb680616bd3f69a53b439a05bda383db3ce59aba3c96cb523db0ebf3bd66c198bc');
INSERT INTO fieldmem.vectors VALUES (8, '\x833e9abcf49efdbc07ad293d247124bdecadc53ddb0b5a3d00cb87bcf46fbb3d7dd8bf3c22c522bd9b98383d12a5c73c4faf1dbc892d22bc018360bd9dee90bd9acde9ba103ba03c6fe7b6bd4fdd0b3d60bb2bbd1882093bb1f055bcc5c1deb9fbfc063ed76d443d45346cbde129243d4f4630bda72cb8bd37bf8bbdf93ca4bc20bd2abb7bd1c83c2723353d08dd643bb8fbcebb48b8babc7b75ef3c1f9e2cbcba3c76bd68fd18bc172b963d34bddebba6a0233d0d12443d016ace3c637176bdfd3c393d55f9673d883001bc5d3cd13c3827033d9eb2b93deb2d3abd3ce71f3d7946cb3d25eb013d5b0b9e3dba7188bc9a1f8a3ce1c8dd3c974b963c94bc143d3c5949bd6302863c2385a4bc0a71cabd7545d2bb032a723d83f7683dba8fd03ce38c033d9ae9d63caa1b3c3dd07d2ebdb44b4cbb1b3890bd783da73d5fa0b83c7206fbbb8ee1843d3d0d453c52f4723d81ba51bdba4eeebca767c53bcc2ac23dfc0984bde80998bd9542623d53bde9ba8d94b2bca14e353d77a4adbdea73a2bd33390cbdcb770ebd0691a73c9ba2443d77fdf3bce72f923d5ae9323d995f153c67d895bc39e385bc9c9fb83a78fb35bdefad9abdc16917bd6f69adbc3242d8bb84b228bd09a1033c8dbbdbbbb1836dbc955aadbd009a79bd3b16b7bd458669bcf89bbc3c1607a8bc990b13bd57bf003d400b95bdc3c1f93b0ca0343dc1ff10891fd6c6bbcb4fb1bdd0851abdaf7c993c9262cb3db0b212bd297b31bd691ac03d400a1b3d0f1dc93b13bc893b0bbd91bc8236a73a7a23babd4696a83cdcc8f1ba939a583d1cbf353deefc9fbd7ef6143b4a5c1a3de655143d81eee0bc93871bbdc63cfdbb44c0ca3de93583bdbd163abc00a1103d12c8d1bc5d30dbbc1591943d0663c139633411bdd0f9d8bc4ebc3c3c8e0f723dbe050cbd861bae3d60070dbde6a229bd1c89f0bba968843d1d0b80bd5a78303e8768373d1e96513da51351bc1bdc3b3dacef05bd1158b63b5679333d672e043df645293d1b3278bcdd22cebd5d40493cb760223d8dcc1f3cf784b73d3ca7853dd77e37bb684f063d5a4a3f3dc17b293bcafbf9bdbcc625bca4518b3cdf305b3d6b0befbb27079f3c3c8afabd10b2dc3cc1dd493de5ada5bb6fad6abcf949e6bd851550bd00cda7bdceb3a6bd893a953df3cd3abc9cc999bc11040fbc5f70083e8ead9dbb2ece2fbd214ce13bb186e4bcbc52893d351521bd33c0bfbde3f9d83bad9eb83ca1258fbc1650ca072b8d16bd45c6153d7690d7bdc4d106bd2f970fbc3ec2e83cb735193c27fccbbcad3c56bdae38843d9057ef3c28b02b3cf522093d465f40bd972cb23c1308223da8dc943b4ddd473da46e38bd7b16923ad566293de0fffabbbcbeedbdbbfe8c3dab281b3de7f95bba3abb953d623aba3c1ac1ac3d8eb0543d49dd00bed1f809bc70a2a3bd4277fc3d0de8803d4ff181bdcf19acbdfc2ad1bca1a862bdfe381abd9360493d3177093c34e6d23c633c6e3d65aea63c4f8a88bc143916bd297919bbaf59d7bcbe644bbd49b6dabc44c8ccbb668a4b3daf42c0bd6d3bbc39ae88d73d2b2b843c381eb4bc954f9fbbec245b3ae1edd93cd758a13d9a9afebc72acf23a2f166c3c70a8e23d6ec9afbbeababfbc79db81bd6a534bbd3ed8e1bb871ccc3d379183b9d155943cdeca8d3b5056adbd4e36203dbb9c903d8d20a93beca9febc862074ba49fa3bbd1e1b3b3cc0c5a0bd1bc64ebb6403df3ce72780bc4fa7393c146335bce5df88bd43b10c3d93bea53ca346a93d14c189bde9825abd5c526ab2128accbc48fd053dcf24563ddd2f26bdb496863d7bf6a6bd088fd23d348aa53d21a303bde298d43c4908ffbca78c4ebde45d873d1ac2c13d5dece23d50688abdba33dd3bf67b96bce840a23a6fca36bcb0f542bcf2bc05bdf9e9bd3d1f668c3ad4e99f3ab95e96bb8a6bf13a8a61d23dce5d9b3d320d4e3d8399873dc082aabbe88d86bdb13f24bd7b36a93c7592233d751e073d8b6eab3c69e00f3da301a1bde56f81bd7f98a0bdf656a4bc96d5803c736f8cbde38634bdb8eee5bcf331b9bc2ea1663dd52d37bd9f543b3c1b2802bd0753bdbaa0c1aa3cab0a8dbc305ba1bd74feeebc16cd1bbd8d168fbd6323a43d256ac3bb41c7593d2be7c9bd3e3d28bd');
INSERT INTO fieldmem.vectors VALUES (9, '\x41a007bdb6ee7a3c7ead0a3da10d8fbc9d9f55bc715f3d3c616593bc1a0cdbbd44842a3d685202be649739bd0d7ccabdb71e2abdd5a2bebdc320feba5237fabd56fe573d71f89d3baa535cbd1c2f823c3755fbbc54f14d3c3268953cbcf496bdf9a5c43b411482bccdd046bd9931093b2d603a3c297523bd33f16f3dd5262d3d00faedbc7058863cb19226bdcf6c4a3c0b981f3cb1682e3a81482bbd87154fbbdb24a03df1ee86b87df850bbf769aebcaf096d3c902c883d3b121d3cc75f753c230dcc3d5bfa84bd3c2d9ebdca1abb3c5c9ec5bc9c30d7bd3ff440bdea51893d5bfdef3b9ad26bbd1fec663b8a98003bf02ac2bc0bffe4bc682884bd8ef38b3d62e604bce27efe3c0abb8dbc5e11d43ddbd5933ca7e6923d945412bd7d0f833dba88a7bd12dfd33d574244bde8bb1d3d18593c3d57f7d7bd39df023da4280e3c5f0e87bd31a09f3d10bbee3bb793413d47d479bd8b054c3d795f563dc2f8c6bd33460a3d05b89abb28753e3df44173bc11221ebd63a53d3c0188913da1113f3dcc90dc3c62b9f8bd6084f8bd2623f23c646787bcb5bf893d2a59b33c8e109bbd40c2913d84b7443d7e1d6bbdead808bd841d1a3d82e423bd189b923dc7e7953bdaa4203d6e2460bd59fbf93cbf6211bccb78433d21acc2bb5c0e9fbdca2c453cece254bd0fc4babd0bdf64bdf4c385bd0f08a4bd9ce6d0bc9a136f3d62d185894c19a53cd5fe0bbd484daa3d4cecf13c3aec183ea83c233db09853bb10f2a53b10e5473c1ae689bccc4d07bd70442fbd39b390bdb4e2df3ccc3e103cd80061bda0e0ab3ce4985d3d59ccd7bc4939b5bd1a395bba8d53f8bc87e7f23cc3a7b4baaa5e4abd26708bbd4dd89e3de412543c3e3bf33d58cb4d3c6e5ef0bc9848353daa01833d826bd13a9c598dbd9d994d3de4e399bc19a4983ce79e3f3cb943973bc7fab33d72c26a3dfd41e53b19d3c83d2d477abd5e7b88bc10d9d33c7016093d04f8fd3cd8e4ba3ceb89863d71f6b03c06d7eb3cac86fe3bb3e0423c223d22bd48cc4a3d621b323deaca82bd4766823aa2a388bdefa2943c5455f43c1575ee3da0c9ccbc9e9e813ddbd947bd8abca839b6bec03c2f7ed9bc961766bd7cbb0d3de6a6513cc75b54bd3dc7a63b38b462bc7e92823d1a66cabd2a32a23d373fb7b991ee413d22c0c53ceb1d4c3d5a9a953cfa102bbd465065bdb3e27dbd052fffbc2bb9d03dca7334bdaaad8abd1342193b6cf85c3d3e5ea5bd1546adbd95ff4a09a6378c3c52e283bd7220cf3b257a843d8c39b33dd166b2bbeb17923ca1761c3df8ad7e3d63c555bba0f4f83b0edf7cbd8db1ad3d8762c93b04a3b5bc3521713dabdc883dc376533dad042dbd71680f3d2d4b8cbd91962cbcb402843d6a96e83d80205a3d6bce303dd8076fbb902fe53b14a4a9bd4c63f0bc53221d3e536687bd7ca846bd89ae383cd7df523ca2e5c53cc298943d2cc530bd9eb1babc51743e3d6859443dfe670ebd432d9d3b43f8ad3d757e813dfa79a8bccb67093dd79a9dbd92468cbd09f54b3cf263063d9cd3d5bccb265ebd83aa213e9361ad3bdf0e0f3c35af74bd69002fbde3970cbda3dabf3b71665dbdf867b6bc020042bc24598bbd9e4ee13c107cbebbd7a7943dfc1ef63cc87e18bd66b570bdbed5aa3d48d3073ba7d71d3d6d43a1bc7ee8e33cc9bc703dbb3c013dd729fcbcd1a0fdbcd9e63fbc2e75aebc663586bd8230babc39a525bd6fa0e4bc6a1a3bbd5702253d199b6d3cc2fec7bb8de3f43d848ae8bc576a9dbd7f17543d0758813d20aea93d64ed73b280b0e13d89da493be254d7bc3561563dafd30bbd4a2c433db021fc3c50ca31bd39323cbc3d1ad43c2a8f09bdd2aaaf3c2ceb55bd24c4313d29cec5ba2988b13b78f902bd8e2719bdb1784cbd36922f3d67e0edbce81fa23d41a4603d524329bd9260d0bb559f8ebd39df5cbd1bf7c1bcdfc412bc64bfa1bcad3b933cfe7e953c02d328bd5837743d850978bc74e9383d815b64bba7488b3cfa868b3d6d71a33ce4f787bd8952b8bcad16e0bc1b0ea5bca941afbdd5071cbde5568abce390893d4d4a60baaa92013b1b21bbbc1bbd943d6a3c583d0af8083cc7e1103d7cdeb63c4b5584bd5bab073d41de9dbd3408023dc2bd12bc8c3d7fba88e5f93b5450433d');
INSERT INTO fieldmem.vectors VALUES (11, '\x62fd5e3ce0ea833d544d9b3de2876b3deb9b053dd8d9cebc25b3063d227ba2bcd61b0bbdaf79883de022bfbc801126bd3a8875bd43c62abdf5a781bce248763c5f1f443c72e734bd42240abdfb258f3d187b17bdfa6f1c3ca89d74bdffd543bc8e9b9e3d6a5b3b3d62929cbb71ef853db61ffb3c2c6eeb3cc13a25bdb4b875bd67a8fc3cfbcc6ebcc3328b3cffd00d3d115b833d985fbebd12bc96bd8509ab3d22d1c43c4eef0e3c6b444fbd67766dbd50ae8b3dbce9e13df7920bbdf22ee6bca1203e3dacfce33c1054be3c414eb5bce0e0ec3cfb43953cf29728bc470da93b831b80bd3161bc3c6275633dee461abb05cd64bcd4392ebb3a4430bee9d4253d73f1123ec82774bde446abbd3e91423da8ce893c522c93bd7fdc303c57d6213deddffabba4346cbd8a751dbd3d2049bd5a4bc2bb2128b1bdd86fccbc11eff6bb580c553daafe94bd5a3423bd32c25b3dcbd91f3dd6f2643d924b9a3df467b33defa7223c2438333c946e1bbc7c9b56bc476326bde85e833c5eda7cbda75f7f3d2899393d7e98c53cd0f149bda60c7b3d5cb7f2bc15fd2cbb5806873cb3e51b3c4d8b5e3cf0463fbd861bbc3a566462bc9b9948bd33b7533c03e3b8bd40db06bd71171b3d414d73bdcf79d23dbe134abd130ec93bb6d2df3c2ba5bf3c0e448c3c565554bc2a55a03cb9467a3dbd4a213e1edfec3c7dcb643deb8e063ded2cd789ce9ded3ceeb855bd63514fbd0b39603d3a0fff3b17113ebd7f1401bd7c4f51bd41da103d268cf63cc31ac43bdce556bd0e5085bdb8f298bdd4f3403dc7fe863c4a81543d979db83cc3bf4fbd75d2c83d5f4bb7bd8c376bbd0fdef6bce4c3023d0014d43c983fbabdfb8d9a3d32c413bdf0e2153d83737cbc4d52043db438853c6f62143cad1479bcbcad8a3d90183c3daae9f2bb9b4d883d850ad13c0d8352bc334ac5bbc23df5bd8786693a4a0cc1bbebee8d3d1a72a03c14d2823c946532bd3006583d55eec7bd1e7360bcb4bd903d6d9e3dbd69298b3ca0c144bc19d80e3d62d3493dc50b40bd6c083cbcff36393ddb41ad3a504d843dd5dcb13cb58ebdbda8df463d623196bdb163913c311e2d3d09260dbd9336d2bab67f8d3c0324efbc5e68b83db0b0073da9141abd2954f33b46dc203b20a1173c0972033b9ba54c3dd7e4e1bdc5f59b3c7c8877bd9c3ec53b670d0bbd3b0633bd7c50e43c0203283b4e4dfa3b091acf3a9ca3053d922488bd5d57e63cbda1a4bd6c79a3bde46a3109644c233defce73bc377a5abda3dc4a3d176d7fbc5374c63df4b1553d6450de3d29b635bc7aec513dfdd9863dfa51dbbd6394793d83db84bd9a10b13d6313153da20a42bcc0509f3d2ccb3e3d6ac067bdcf07e0bcefba23bd1534b73b8b512b3dc9b7f3bcdbd706bc97a6033d73e81d3d6ff1d0bd16a71dbd1de484bd3cf1c2baa007d4bcc617d63da1466cbd84d5043e3d76913ce6584ebd6d1e7abc6423e2bc9d60b7bafca2b0bdb548973dc967773df1c20f3c604730bd5c656a3c9cea563dd7f7843dd97a8fbdd5037e3d10535f3cf3008fbddaedddbbc5b12b3df771e83aa184b1bd35ba93bb05e29ebdd69170bb7604523de13b9bbd05bb753c7649b03c8dd003bda20defba2cb031bd41b822bd8b01123d8a69893d99b3a43cfe8518bd85f1423d5390803bdaf190bc2e1c4cbd8fca983da233933d4d891c3d3fc338bddaf321bec8470d3d50b36dbd7a2b543d0afd443dd09b58bd8d64843dac8092bd566111bc998fc13cf59080bcaf84723d19b300bdfeae27bce598c8bdc66951b22cc99e3d0443bcbb303b61bcfe9a21bd335dbe3cad8470bd94a45c3d9866c0bcd97fb8bda30a883d3c14473c28248d3daa2065bccc65063c22850b3d1bb7b8bda9790abdef6e313da9a157bd44dc94bd3059943cf6e0843d353ca1bd2cfd763ce3666f3dec70873cb8b2bf3c195e6f3dc6b0523d487f4f3de6987c3c6d075dbb459189bcb083a8bd3791ba3baff9d0bc64280bbd38ae913d9dac5ebd184f86bd71dfc6bc53493c3c0ae710bd7d988ebc8d4702bde3d4e5bc17518ebc12be793b8f5979bc274f9a3cdb5fe83c7488883dd5b2573d2bb8593d6532013cd0b99ebc610803bdff87cabd7cb821bd7482453b786e21bd45f25dbd745ff6bd70ed8e3d');
INSERT INTO fieldmem.vectors VALUES (12, '\x048a16bdfbfb07bc68fd55bc7d048a3d57442e3c682798bc26b4143eb53f2ebdcda1a93c54f628bd16aecabc634304bd38896f3ce47cb6bcc440403d8d5c86bd2f234c3c8ce4ebbd866a46bd37d0e138303eac3da795e23cbf325dbdf0bf163d53b1483d8503e03d853c373c4710b33a6dbbb2bdb495c7bcc06ca8bb294e3abde450ae3c50f4a73a702d313ce72802bddc4a0c3cb259bdbc1599f8bb0a6c983d044319bb83445abd04f99fbaf17501bc1f149a3db647913c330911bd1a21e83c191fb23cf3b7b93cc48f263dea4339bd742208bd4a76a23ca44d4a3d19ab9f3d1d1d0dbc82d7c4bda0f91abd2a5025bd1a2b60bd85c3183d923773bd76b5b83dc088463d6abf08bd0840fcbc997c39bd32a03b3d256e3d3d722e64bc5a12703de33ca53cf990e03b7f934bbd30d99dbdc110ff3cae0254bced731f3a684f42bcdaf18f3d73f4263d294de53c24760e3c433ee1bca8eb633c9ea5963d26013bbcdb937bbd3b578dbc238ba6bd10d17ebde9e4b1bb51c2ac3dac81c4bd37b36d3d47858bbc6ac622bd468ac9bd753ddb3def9902bd1babadbad3d7a2ba77bb173d05bcb03d5b50983c2971a6bbc451ddba895652bb1130143dbb5696bd406828bc8e1ec0bce7f0a33c86968b3c9f9f193d47b12abd7b1ec93d037ee3bd5a0d2b3d29fff4bccb2aea3caf2ab13c9795453da73bcebc49b984bdb91e873ccd23ec897dd2553dd95330bd73508d3d9687c53db775963c85310dbce80cb9bc8867123d1eed80bdcc87323d6aa7cfbb83b9b8bcaa1aadbda720003d1c3b193dd2b9933a6502c3bda6c7ed3c63a42a3d4347903b6d54e3bd07504a3d008f523ddef9983cf42fc8bd50b851bdeae6fe3b8c547cbd9da135bccb418d3ccd85b9badb3eacbc517cf13d474dafbc6216eb3ca68236bd2420f13cc33987bc616d01bcebdf66bc44d825bd09d03739a91b903cb6aca3bcc61f0dbd14d3b83d2241073d5e44d63c7cd0b0bb775b93bcf696523d6dc9e53cc4c9f1ba0da2ad3d03d3033dc48fe6bc876b5a3d65b7623bbc919bbaf0114fbca2dcfabbb4d0833dead076bdcaf3ddbd898194bd35d0103d3455a3bde333193df281983c8f9ab7bc294e10bdec1c01bc183f973d472c683d3763c0bd0d9585bb9e27b03d9c61c2bc350a963c5b3406bd6a1934bd28c6e53ce9ede4bc1ffc5cbd9101a6bdb896ae3c9cebaebdf6ac1abdb4ba8d3cf30ace3c802707be206e8d3c4a49d23cc2679a3cae0139bd67daa1095390163df7dd43bd052c35bde49aee3db54bd43c59aa613ddabb2b3c9a3451bc5dfe46bd0b41813d8d83613b14039abda00c013de0e9fd3ca855803daa1ad73dc181e4bc358f7f3ccdd7813d3720f43cf1682cbc14466a3d236a67bbb1200c3c913a3c3c16e1a43d20c8593dab52b53d343ec8bd0e7e1abd464e0f3c41056cbd8fa939bd3fdf82bdd87dbfbc6363673d8288703d770e943cec08cbbd9ee2ccbd848e22bcbf397ebd8953023ed08f1e3e56f0c23dbffcaf3dbe085f3c64b847bd1f24de3c400b733d3a793ebd5372efbdaa9a8bbdb87ab33d53db15bc07805bbc5421ebbd8971f03a3de498bdca8e4bbcab59d73c7cb1273d6ab545bd7b773bbc0f6f503bd719703caabaf1bc2035a4bd077b0d3c5e69e9bc816f283db4648fbdf37d7bbc8b2946bdcb4d373ce3d306bd7394a9bddc67e3bcbd0044bdb68f6dbd2e0ee1bd96b6483c219174bd5bd9463d86d90f3dbd869cbcd257953c18526fbdfbaf3c3d484d433cb7f4acbc8921153d2875d13c4a1d6c3deb20e1bb077b7cb29ad509bd5cd743bceb1d253d748307bde1880f3cbb10033deb04dabc0688efbcb0e9cc3daef7123c27a8b3bc6f48323d87ba283dbc18583d897e253db28fc8bc30880dbd99519a3c4b499bbce4468dbcbbc2013c62247e3b759af8bcf615e03d16b34d3d7aa79abd4cb4723ce190a43dfb6c173d87649c3d93d534bda360643d95932e3d796f123dc28cd93d298bf7bb97340e3ded3c053d9206663dc25c05bd9c6aafbca2c4b93dd10bbe390b01a5bd1b8afebce4fd023ca14e2fbb3de54d3dc4a58fbc9cff933c9088093de8b1043cea1a6dbce1ac0d3e0238e03b79fdd2bcc3a184bd9c99543cdd2592bcd9b86e3cce9c733db5e96bbd60777dbd31fb2c3d');
INSERT INTO fieldmem.vectors VALUES (13, '\x62fd5e3ce0ea833d544d9b3de2876b3deb9b053dd8d9cebc25b3063d227ba2bcd61b0bbdaf79883de022bfbc801126bd3a8875bd43c62abdf5a781bce248763c5f1f443c72e734bd42240abdfb258f3d187b17bdfa6f1c3ca89d74bdffd543bc8e9b9e3d6a5b3b3d62929cbb71ef853db61ffb3c2c6eeb3cc13a25bdb4b875bd67a8fc3cfbcc6ebcc3328b3cffd00d3d115b833d985fbebd12bc96bd8509ab3d22d1c43c4eef0e3c6b444fbd67766dbd50ae8b3dbce9e13df7920bbdf22ee6bca1203e3dacfce33c1054be3c414eb5bce0e0ec3cfb43953cf29728bc470da93b831b80bd3161bc3c6275633dee461abb05cd64bcd4392ebb3a4430bee9d4253d73f1123ec82774bde446abbd3e91423da8ce893c522c93bd7fdc303c57d6213deddffabba4346cbd8a751dbd3d2049bd5a4bc2bb2128b1bdd86fccbc11eff6bb580c553daafe94bd5a3423bd32c25b3dcbd91f3dd6f2643d924b9a3df467b33defa7223c2438333c946e1bbc7c9b56bc476326bde85e833c5eda7cbda75f7f3d2899393d7e98c53cd0f149bda60c7b3d5cb7f2bc15fd2cbb5806873cb3e51b3c4d8b5e3cf0463fbd861bbc3a566462bc9b9948bd33b7533c03e3b8bd40db06bd71171b3d414d73bdcf79d23dbe134abd130ec93bb6d2df3c2ba5bf3c0e448c3c565554bc2a55a03cb9467a3dbd4a213e1edfec3c7dcb643deb8e063ded2cd789ce9ded3ceeb855bd63514fbd0b39603d3a0fff3b17113ebd7f1401bd7c4f51bd41da103d268cf63cc31ac43bdce556bd0e5085bdb8f298bdd4f3403dc7fe863c4a81543d979db83cc3bf4fbd75d2c83d5f4bb7bd8c376bbd0fdef6bce4c3023d0014d43c983fbabdfb8d9a3d32c413bdf0e2153d83737cbc4d52043db438853c6f62143cad1479bcbcad8a3d90183c3daae9f2bb9b4d883d850ad13c0d8352bc334ac5bbc23df5bd8786693a4a0cc1bbebee8d3d1a72a03c14d2823c946532bd3006583d55eec7bd1e7360bcb4bd903d6d9e3dbd69298b3ca0c144bc19d80e3d62d3493dc50b40bd6c083cbcff36393ddb41ad3a504d843dd5dcb13cb58ebdbda8df463d623196bdb163913c311e2d3d09260dbd9336d2bab67f8d3c0324efbc5e68b83db0b0073da9141abd2954f33b46dc203b20a1173c0972033b9ba54c3dd7e4e1bdc5f59b3c7c8877bd9c3ec53b670d0bbd3b0633bd7c50e43c0203283b4e4dfa3b091acf3a9ca3053d922488bd5d57e63cbda1a4bd6c79a3bde46a3109644c233defce73bc377a5abda3dc4a3d176d7fbc5374c63df4b1553d6450de3d29b635bc7aec513dfdd9863dfa51dbbd6394793d83db84bd9a10b13d6313153da20a42bcc0509f3d2ccb3e3d6ac067bdcf07e0bcefba23bd1534b73b8b512b3dc9b7f3bcdbd706bc97a6033d73e81d3d6ff1d0bd16a71dbd1de484bd3cf1c2baa007d4bcc617d63da1466cbd84d5043e3d76913ce6584ebd6d1e7abc6423e2bc9d60b7bafca2b0bdb548973dc967773df1c20f3c604730bd5c656a3c9cea563dd7f7843dd97a8fbdd5037e3d10535f3cf3008fbddaedddbbc5b12b3df771e83aa184b1bd35ba93bb05e29ebdd69170bb7604523de13b9bbd05bb753c7649b03c8dd003bda20defba2cb031bd41b822bd8b01123d8a69893d99b3a43cfe8518bd85f1423d5390803bdaf190bc2e1c4cbd8fca983da233933d4d891c3d3fc338bddaf321bec8470d3d50b36dbd7a2b543d0afd443dd09b58bd8d64843dac8092bd566111bc998fc13cf59080bcaf84723d19b300bdfeae27bce598c8bdc66951b22cc99e3d0443bcbb303b61bcfe9a21bd335dbe3cad8470bd94a45c3d9866c0bcd97fb8bda30a883d3c14473c28248d3daa2065bccc65063c22850b3d1bb7b8bda9790abdef6e313da9a157bd44dc94bd3059943cf6e0843d353ca1bd2cfd763ce3666f3dec70873cb8b2bf3c195e6f3dc6b0523d487f4f3de6987c3c6d075dbb459189bcb083a8bd3791ba3baff9d0bc64280bbd38ae913d9dac5ebd184f86bd71dfc6bc53493c3c0ae710bd7d988ebc8d4702bde3d4e5bc17518ebc12be793b8f5979bc274f9a3cdb5fe83c7488883dd5b2573d2bb8593d6532013cd0b99ebc610803bdff87cabd7cb821bd7482453b786e21bd45f25dbd745ff6bd70ed8e3d');
INSERT INTO fieldmem.vectors VALUES (14, '\x7292e6bc4ffc993c9303213dfee2193ddbbbac3b0b5496bcd2f70f3db7901fbd3820113d9463beba9d9f5cbdac78c1bcdeedc9bd8bc26cbdefdd5a3d5ee984bc9070413bb4b2edbaa69e78bd3bfbc1bdf08e6abc0d806fbd6c26333c3d6efc3b7fb3083ce8f3c23cec4194bac1ef293d57568ebd71c6cc3cca7d7fbc597a50bc544126bd9ef519bd39eda23c1f68dd3ce62b2e3b942e55ba972d00bd9d0bccbc2276bd3dd0326fba2144db3c5ac8acbceeeae13ba6c51f3d7a3fbebc2db810bde39029bc47095c3be50cb2bc210bf4bba76f3bbc44224f3d98f58a3c4e90de3d72319bbde5ae2dbd4ae22dbc83969ebd9ed1d8bcab3a673c7e1711bc696bf339ffdb273c4e9d69bd0d5f023deaef413cdf4dc8bbef8b1cbc0d7a4e3d64f7743df78d333dd56186bb3d2b363d13e7813bbcdbb83d933be4bbfd40003daedab93c23cb1cbd3c759bbd73231ebd61b0023d36784fbd49b04d3d8097033ef622343da1b8b13c774e15bd004be43c426adb3b0822063d73fe293dd332a33d643d48bda56440bc46c727bd4d53f9bd856f7f3d08d48ebc5a5207bd142326bd6a026abd21f2183d8789893bc329c2bcce8f703cfedb023d2d34a93cabd5a3bdde7cc9bc6d3afe3cffa78a3d050f2e3dfdd280bd307f29bc9d38463d7f2dbd3b293efa3cd9e3133d26b43bbd221daabc91e1cc39ddcc68bde3eca6bd76eeccbc2ebef289226fddbc4112493d52c7943d45d6083d1268be3d15f48d3c962e9dbbd571603db2baa53c42ecd13c038d9a3dc0ab0f3dfae9d5bbadda123c961c713b80f7aebc908ba73b78698a3d5a3183bb8b3820bc98fb6ebdb8d1153c2a43613cfdaae3bba8ad4dbd1f33aa3c855992bd79eeb2bdcae7c6bd1a3b003da6e1f63c0d86a7bd2b0437bd9f09943c06980e3ddb0fc53c8b6c0c3cb71e3abd7fb7d3bc6c0ff03d18a636bc68d603bed36d713d33d2853d67543e3cd664b33ca28524bd9335033ee8ce9cbdda4e5ebc4266723d485086bb5724123ce4de83bd2ca67a3b8b6b2a3d40e91c3ad72485bb819d4abc7081efbcf11bfd3bff97db3b4e389ebd5adfadbc553129bdf90a67bde80d9ebd387066bdbef884bde598573df240c73c30f095bd1af3453c137aa63c301251bc6935103de4053f3d9c4beb3c49c107bd723c27bdc0892e3d2247303b08f5adbdedb69cbdf97018bd534fb5bcbe1c0abddea7b23d4fc5c13d07df853d9f411abdc14098bd53f94f3dd03a963ce9abffbc537fc209e4d201bd2f7bb2bdb846a5bde793603da6da1f3da91d8abd1c03c43d4cd82ebd0fe865bdb8890bbd27ed4d3c8a4e0abeb6decbbc151237bb9015d33cd1c3f23c2990823d4f87583d5567cf3de638853d62059ebd1fc0e23dfd75363d6f30cd3d222c00beec9c633c4aa98f3dd390153b98f78bbc218a913bc5d5fdbc13f348bd5d89023c1ebd7c3c524c73bd4f1cfb3d0068153ee9c7c3bc622a4b3def465d39d44235bc0af21fbc0ac6c93cbb6f3b3c104b86bb781c863d1034613cd388abbc17202ebcfea0d83d1b4e573d7d7ddfbd6d5403bdc0db45bddfe1553c88d1d93c6e47ccbd92be5bbdb788253dce1a0f3bf727ac3cd6d453bd87e3a33d177bd63dfa23c1bc02b11f3d7f70ccbddb40563b4f4ca23d735459bdd00762bd2c9c163d6c22693c09699e3c80aa99bc600a9ebc813310bce8729abdc0228a3d20019abcda4210be1434083d6dfdb7bc9e30d53a7c7e71bc919eafbd682ba63deaedc73c9c44f5bcb6d97bbdee2fd5bcd4d7703c11079e3d0de3943da46e9d3cf1d758b256e8cb3c2a7ca5bb648aa33d9701693d286c663d4c88bbbb7ca998bc0f02c2bd2c1ec93d529fa73a8238abbd6463553d22df813d7ec9243d901177bcc08fb83b0b8b8b3ca82c053dc581f7ba7887ebbc1b1a703d997f783d9502993bd2d93a3b9089e93d54727a3d1f838c3de96c023d1575573d7defef3c004fa2bd202370bd4b901b3b615d96bd27d43cbb528f61bd3528073ca8f0b93c817ad5bcb28bcfbd3b2b173da6366e3d3517c63cd81b27bd7e0b0cbd46705dbdbfb19cbc9ec73ebd5a8294bd18ffc03d7783283ddd161dbd4d7bbd3d12fb973cc6c7f7bccb5adabd18ca6c3c3f93123ac1cb10bbc0833e3d8842923cccd5593dc258853d3470a1bc');
INSERT INTO fieldmem.vectors VALUES (15, '\x89cb1a3c10cd43bdb90edabdc81917bc8a8d1c3dd46d9cbd872fbbbcf6ae02bd3807213dba03423d5249143d2b3fc9bcb93c03bd277650bd01d5f4ba079dc2bb52d785bcce64593d343a47bdc47cd1bd382e1dbd77eb3a3de962b1bc1c5fcdbc40af203dd55d2a3d9a6ef53c7068653d97dc5cbd24cf963c43fbe6bc4ce9aebacc0bbfbd88a4213d03205f3ccba9d2b9152646bda64727bc9eb57fbd152e38bcebdaf13ce63cf9bd2738eaba8b74f03cbc350a3df857963df357bebd02f5febce1b5663d3cc09cbd5e561dbc69b699bcc636eb3c208c1ebb7070243d401efd3cb14a97bb66c2573dbbab813c43f7fb3c7a7a553b7b0e7fbc629321bdfe9aafbcb974873c765793bd73dca3bca40986bd993292bd861050ba25406e3cf96c483ce10c213d05b3b3bc76aaabbc13b7bf3bb4f2153cba7c893daef28c3c0aeb9b3d6f28f43c17db40bc9df120bc530b9a3c9f6056bd6258c83daac4233d78e658bd1f88b0bc57c09c3ccafa1d3de96c163d59a13d3de2df2dbc1a1b8fbb82ad42bd7a3f273de0083ebde09b72bd8a648e3d6e5d1ebd2e1e823c356bf9bd04586c3d08ae03bc3e1848bdaabe063d7f20343d5ee936bd825f753c7baaccbc0e2e9b3c0bd623bd25d295bc9caf933dd23ba3bdeabb513d7f1f833d9736973c904901bd2a5124bdb8456b3d3f7a8abd4801493dc1a289bc1c3196bd60a4003cab3cc38916da433de2e38f3d8803233c58cd20bccc525d3b06190ebdb6ad28bd3772303d5e8b983dd690afbc93b5513d3d3404bd3c437ebdebe9c83be9191b3d00698c3bc550123c3adf513cad6d663b908fd2bcacfe36bddf4aa6bc54cf443dd9b96c3d112cb0bd7feb92bb9936203de09938bee124dcbcc40047bc336260bdaea066bb6a666fbd8b79473d7c0392bd43d5adbcc8e6a93ce92b903c304b243cd060283d6d51e5bb76e417bd7077993dc12b473de54f1c3df516783d5d89703db9ac8a3dc4810cbd817b9fbdf0a9473b03ba673dccd40b3d1e5919bc2d7df33cdc261a3ceba1ac3d5259c3bc857d92bd7bda893c6c029dbc70a09b3c0a1fd2bcf3d42739e9d8d0bdbfb6703c8ffbb1bdc8e0cfbdc135a13ce90cb3bc77df313d0f71f5bcf5d5e23daa216dbdb35558bd2933093d7443143daf81453b0c6482bdc9a87ebda1e7b23cac4308bd90c80d3c7deadf3965ca80bc39c06bbda748afbd370314bdc52a123d433d84bcd12647bdc22959bd30f6a93da37c33bb22a4b7bc0f317d096379593daab7da3b031f3cbd6605af3db29a603de468b2bc4ca245bdae93a7bd2dad0bbd8f3062bc653d62bd7eb695bd70461c3bbb6291bd3333273dfdbb8e3d2fac3c3df875833d0798523d46cfd63cbfebb1bd68d5d93d5fc6d33db1be183ccdee09bd9726f2bc104ecf3decb3f63c31d2b7bc2d4c11bd1b999f3d66ade6bd2ea8f1bb363c533dbfd7823ba50aed3d5ce6c13d3cbbc63ab929283d5ce1c03d6568393b4b5d46bd32b459bc006acd3c508e32bd66b9e1bca11099bccad46dbccd71dd3cc7dca83ccf96883d01559e3c822bbdbd82635dbc973608bd474cda3c503de43a61a9003d3d28a2bcf55900bde7c10f3d440b0abdfa88fd3a7c265b3d609358bcaffeff3c81cb27bcb8f1e33b8eaee03dd84627bce12051bd3f2ebbbcefacbf3c33abd83cd58b2f3d8ea497bdf226af3cc89dacbcf721983dd366883ddc3c1abec5a4ee3c5fe943bda1b79a3a6da38e3d668625bdc0d4b33da4ee0f3c24a686bd3996f7bc3cdde63d379ea7bbe7417a3def1f1a3db721b83afe464bb28d56023ebf2576bd122fce3b3f9cc13ca2a2813d48d500be0a90153db5e745bcea88783d724c34bce69be1bde1aa043d1d464c3d744cac3d2bd7983d4bff7bbc1646923d427f9d3cbdaefdbb641bd3bce68adfbbf0a9ffbc347991bd4dde37bd4f4e853cbe6948bc8ac995bc0d11d73c412b793d8f12163e2bdd79bdf49a65bc93876f3b8e01c8bd3ce5573d9804dfbc47337b3d5c2b9cbc96e6973b1aa27ebcd5188ebd84da353d1891a2bc1d1d693d86ecaabd5ac72ebdaccd8fbd37f642bcc870fabc4534b23d382aa53dfb459b3d4464cf3d9696693d17ffa2bc1ec824bd4499ea3cc5df73bd5fb6773d1743a13d6e8fd93c5ba23e3d609605bc79bf5abb');
INSERT INTO fieldmem.vectors VALUES (16, '\x4d1cffbb0326a63cbf633a3d6caa873d7d3e78bd76d68d3d6998923b04f57dbd7208273c7a41c5bceeef073d0cc8963aac7f48bdce4b8e3de3b1073c531383bde273e1bcb09615bd21dfe43c642fa43d1438c3bc1df854bdae5018bdc43e30bc5dcccd3c4e4a05bdeb9d0c3d280fb0bb68b8883d6f5d54bc59605dbde8e9de3c52cf0b3daeb7663c6ab7b73cd4173abc52070d3d567b373b35b21abc2cc6b63d075f39bdf3027abdb42bc13d4ac08a3cdda0adbd3f7de63bba22e53c12d2d63dd93a7cbce7a86d3d85170abc113cc73b968507bd17f0c3bcc1be963db214c83d5a1e40bdc13353bcddda8a3d6fb8533d0ffe81bd999e2a3db97c79bd52daf8bade695d3c89843abd1a71be3cdb27d2bb6b07ee3cd9f8093b35a0b0bc755e493c92e0ecbcdc7aac3dee6e01bdb0e17c3dfc1ffcbb6616883d07a287bc266fbbbd419990bd210a89bd2f275d3d2f39ef3b373bc6bca724a83c79a0aabdc730c13d10ddf2bce91721bded0eb33c6fc04e3c6f741fbcf331ab3dd94694bdda2214bd583d65bc4013bc3ddc269e3d666fd83dcdc2aa3cf3ddb63d5b484ebdc86cf53d3f2c8c3d95cf43bd356aa4bd4c065ebdf8af71bde75a19bdf557bebc3558c13c095fac3dc7d083bc2291d7bc12dda33c7aaa143ded85793d4668eb3c6dd98dbdbedb973ca7dd4b3ce85e293d7c5ba6bc5e91c3bd19a900bdd74d433dc0fb6a89d4d7d03c777e85bd06e5013d47277dbc65cf44bc5ac5bcbccd8654bdd1df6ebd84ef99bcb36a35bc71a0e8bc25809abdc0592dbc950117be4a3bac3ce3ab5b3dc1dab2bb044a8a3ca0c5a6bbffc332bc422bda3c798f00be6079b0bbf21c64bd453d5b3c54b5f2bb4998b73bcf656dbb8a6f7b3c3349f3bcaee28dbaddc188bd1630253d812f3d3c1de3903ddd1d5d3cf47a9f3a6aa4babcaca5dbbcd08110bb357dabbba8f27c3c4f4779bde4a5cfbdbbd7003d18f67c3de8e830bc4cd9813c6fb9f63dc44e4e3dbfb1c0bd0237503dff17353cac437dbd6f278ebd9eb20dbd1b0e493d23ceb5bd87ea3cbab9b27bbc1ef9253dd3c0773aec2fff3b261597bd2714babd7420333b7137593df97f833ca8d9753cee466d3ced462c3c117b8b3b5977933d26a176bd5e0a3f3da47a743de1ccfe3dca4b1bbc6c5c8d3dbb74d53c8d0a2c3b96e7183d780e133d6b8aa13ca6321fbd48a0f83ca972643cce73313d2e89203de5382dbd58638cbd064ba43c88dbb23c7ce6c3ba2a09973cc6dfc408f69fd93c22da87bc9bf2f5bcf463073dca61883d523dbcbcc8fe18bcb3a38c3d0adc653d81406e3d909e3b3d357e7c3d0d51ecbc11868ebcb126523d96604dbd5efda33ddb6e8cbd346fcebce7499b3cd4ed5fbd7d9d023d586e14be44affd3cb353243dfa809d3c718eb43dc9d52bbdd00597bc5d43273dbf5c3cbde47257bde2fa0fb92bbe52bc287544bd958f773d719371bd9cec8fbd82c95b3d601eba3dda2362bd996ea43c497508bb671450bc15abd1bcaa3a1e3dde67fd3c86a9823d7a6b233c21f1adbc5f7780bd6b24e33dd35c5bbd24d257bd55b1bf3dea50cebceff9813ceb951a3cbeef50bdf4c28f3b3ab39cbdeace20bd50599dbd7cb904bdfd639bbd61abcbbd221f3ebd47123c3d0eab313dc771f1bc5d2864bc178eea3c254251bd76ca99bc26600dbe41f369bdc3c26d3d54c4823d57b3613ce62221bdd88da7bd5fdd773df1112ebda08ee83de1bb4abd1895333dad0fd7bc8d806bbd703c8bbcc709933d2961cfbd77de77bd6440313b87b4033e28dd95bda1116eb2dbdcaa3c3391b3bcd0857bbd0235cd3daf19fbbb3d0c56bde5f75d3d02fe31b6e42b023ce323b8baab27ab3d083d643de8e62ebd10b704bd45ea973ca5d1233d64c785bd064e53bbcc4cb5bc1e4cc3bc61ce4c3d2413aabcbaa1973c6f2362bd0ed19d3c23d6273c8717fc3c99f0fa3d3c1e4a3df5535b3df717b5bbeee38e3c908e863d39ceb3bd996ee53c766b0cbd6dad57bdef7a393da22544bdf5c6b7bd5420b23c1a191ebd0eba4d3c183d853dc4f442bd6db7b13d3306b83b4156f8bcf08914bd845f56bd94b180bdee8f643de4368b3df03211bdf8cd023ca70b8d3d095074bbe5bc65bd52db293d56b8023c78c74ebddae14fbc8283783d0b9229bc');
INSERT INTO fieldmem.vectors VALUES (17, '\x100f9fbd9efb8e3cbb4aee3b02928d3dc8c79cbdb78df5bcf7d9293dee8ba3bdf2bade3c672f9a3da2a9133d92106ebc9c45a53c052f07bc8577b53d8f6537bc2b7361bd3644013d9d7488bdc2e1ebbd89dbcabc4aa3ea3b46ba8fbc203f073d9b0baa3cea3906bd670a303d245c763d5362c1bc07b2e53c303da73cffc3d8bc567ea3bd3dc7a43ba8c9da3cf7ed273c4c7f2dbd253d2f3b7922adbcaadd443ce7a8a83dbb1139bd44c7d63d5087503d472a9cbb6190ef3c38b899bdf315273c41ca83bb4cca2f3c62e094bcbfb729bccddb94bcd12783bd687402bda8f08b3d9e6d70bb2aa974bc8b2140bb2fff9dba18d59ebc7637333d0ab124bdd949003d4d038a3db6d8c6bdef8a5d3d90a482bc87698ebc05fa3e3d74c0bebcf0449abc225aa33d0daf103dc352983d23922cbdfc73a83c4e4916bd3168413d9e48e63c40dc653c93291dbdcf98bcbc32443f3db37d52bc625e953c325daa3d45e3c5bdf8d7433d83374a3c488941bd04da913cc271c23c1cc4dcbc81f5543db2b2b63cc598e23c5990383cb49c97bdf5ac703dc026b83c9b2ec8bc843f8ebd22d70d3d5ccbe8bc5aa8cb3be9bf6ebd269a5f3df120f0bb75a9eb3b3051b73b9843a8bbd71f9f3c0d058fbd3455a53c4c3af0bc145f813d29f180bcd5a54abc141b3c3d7f2fadbd284a21bc6c1a10bc8b13133dc18356bc7a6a87bd0942fabca09aab892b34efbbe9c50f3d867b80bb663f053dedb5f5bcf578f23c41e888bd8c1bc2bce3cd6abd9305813ca4b8693d3772673dac11e2bc1954853dc046113dc0d88ebb319e073e13fc553d59a39cbd074ccdbd3c079ebd1304be3dafbd583d64505a3d85ee98bdcdd0223c5e2d823c27b5d3bd9ac24fbd95511c3d67f1e6bc50081fbc9896a2bd6b96b2bb6b41d7bcc36b31bd5e1523bcee0d753c82ba3e3daa3d59bcd7f3d0bc6e65b73c6492773d5c07163dd0f0ee3aefc5053d51226dbcd721823dcc9964bb15296cbc010f603db8755e3badab3f3dad23f43c19e9ffba5bc992bbc4ebad3c4f7ece3cc42f3bbd610bf03bd0382a3dbd09363dbf2424bdd5f385bcbc0526beba5ab5bb837a28bcafe7a5bd321a9d3dbb5d22bdb380473aa942403d3dda373d1430ec3c05b0ecbc4fff0dbcfd2b383da88054bc9908cdbd6fa6babc543c8fbd16427bbc132722bd698733ba5da53ebd798f8abd45198bbde971c53c3acb8e3d986f4cbda3ba83bd0fb2bbbbf7989c3d861621bdad28a13d3bc414093799893d4beb32ba9fc08dbc81f4cf3cac7f453b9398e8bd6d960b3dd19aa6bd22b165bdf3977cbc850152bc70b05bbd2872c4bcb20901be23b91e3da15a383d769b343dbc13d23b0226973cdd77953d6dbababdba6d0c3d089d8a3dcff7353dc28187bdb0037c3b5bfaff3bfd1d763c1d542b3be87090bc24bf243c0561ffbc9d35b9bc9a7ac93ca412afbd47462d3d702f9a3d9b1e493bc87066bc33a1763d54d5fe3de56ba2bad19be33c723f083ee9923bbc11a7f83cb966153c2d0c4bbd4730803cb6441fbc79b50f3d51b90ebead7003bd4123d43c1929e8bcf566af3c3375aabc18f5853b729f96bdd73fc23ce08a253d8cbd9abd7398693d969a1e3d9ca828bd482e023c871c21bdecfcf23ab86bb33d8e469cbd8fd66f3d56c3da3d8cee37bdfa9025bcbe74593da82bcabdc7fb863cbedae3bdd6b5f03b3d2f1b3ab80d12be25854a3df0583abddceea63b87c6893d1ad50bbd3edf6e3d3e812abc2cdf67bdfb830abdd845a83dcaea3bbd12931d3d8646d33c49904ebd5ff076b22903b7bce46f24bdafe9743d8625d83b6622b3bc1713243d63295f3cce377ebd8451903d4f6d773c452832bc6835433ddfde903d058ad63d69a74bbb72ecdabb5571833c3d4cd23c7a7247bdf183a1bdfd3e92bda327e63ac2d9093baf4f453d44cc0b3b0fb3773c06bb96bd37d087bc9885343dc09d953d94d499bdf3dc2dbd0953f13cf03a7fbd739da23d5007b5bc9196ff3d5871e33ce28ceabc108ae8bca1a94b3d19d2fa3bfe9c91bd5fa16d3d4cfc4dbd10beb6bd79739abdc1b62ebd0e0867bca4db1c3ef89f063e0c5dca3bbddbd13c0000b43d260e54bd74a608bed4a026bc93fa57bdbd66483c1fd73fbae5f2833d032efd3c64a5d3bc36b7d0bb');
INSERT INTO fieldmem.window_turns VALUES (1, '\x651d865b9912b4804458b860', 2, false, '{"role": "user"}');
INSERT INTO fieldmem.window_turns VALUES (2, '\x651d865b9912b4804458b860', 3, false, '{"role": "assistant", "tool_calls": [{"id": "1", "name": "weather", "arguments": "{\"city\": \"Oslo\"}"}]}');
INSERT INTO fieldmem.window_turns VALUES (3, '\x651d865b9912b4804458b860', 4, false, '{"role": "tool", "content": "Sleet", "tool_call_id": "1"}');
INSERT INTO fieldmem.window_turns VALUES (4, '\x651d865b9912b4804458b860', 5, false, '{"role": "assistant"}');
INSERT INTO fieldmem.windows VALUES ('\x651d865b9912b4804458b860', 1, NULL, '[{"role": "user", "content": "And tomorrow?"}]');
SELECT pg_catalog.setval('fieldmem.adjustments_key_seq', 1, true);
SELECT pg_catalog.setval('fieldmem.candidates_key_seq', 2, true);
SELECT pg_catalog.setval('fieldmem.cases_key_seq', 1, true);
SELECT pg_catalog.setval('fieldmem.outbox_key_seq', 33, true);
SELECT pg_catalog.setval('fieldmem.records_key_seq', 17, true);
SELECT pg_catalog.setval('fieldmem.repairs_key_seq', 1, true);
SELECT pg_catalog.setval('fieldmem.spaces_key_seq', 2, true);
SELECT pg_catalog.setval('fieldmem.turns_key_seq', 5, true);
SELECT pg_catalog.setval('fieldmem.window_turns_key_seq', 4, true);
ALTER TABLE ONLY fieldmem.adjustments
    ADD CONSTRAINT adjustments_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.blocks
    ADD CONSTRAINT blocks_pkey PRIMARY KEY (space, name);
ALTER TABLE ONLY fieldmem.candidate_sources
    ADD CONSTRAINT candidate_sources_pkey PRIMARY KEY (candidate, record);
ALTER TABLE ONLY fieldmem.candidates
    ADD CONSTRAINT candidates_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.candidates
    ADD CONSTRAINT candidates_space_id_key UNIQUE (space, id);
ALTER TABLE ONLY fieldmem.cases
    ADD CONSTRAINT cases_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.cases
    ADD CONSTRAINT cases_space_id_key UNIQUE (space, id);
ALTER TABLE ONLY fieldmem.couplings
    ADD CONSTRAINT couplings_pkey PRIMARY KEY (target, source);
ALTER TABLE ONLY fieldmem.fields
    ADD CONSTRAINT fields_pkey PRIMARY KEY (space);
ALTER TABLE ONLY fieldmem.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (source, target, kind);
ALTER TABLE ONLY fieldmem.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY fieldmem.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.records
    ADD CONSTRAINT records_space_id_key UNIQUE (space, id);
ALTER TABLE ONLY fieldmem.repair_links
    ADD CONSTRAINT repair_links_pkey PRIMARY KEY (repair, record, action);
ALTER TABLE ONLY fieldmem.repairs
    ADD CONSTRAINT repairs_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (record, revision);
ALTER TABLE ONLY fieldmem.spaces
    ADD CONSTRAINT spaces_name_key UNIQUE (name);
ALTER TABLE ONLY fieldmem.spaces
    ADD CONSTRAINT spaces_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.vectors
    ADD CONSTRAINT vectors_pkey PRIMARY KEY (record);
ALTER TABLE ONLY fieldmem.window_turns
    ADD CONSTRAINT window_turns_pkey PRIMARY KEY (key);
ALTER TABLE ONLY fieldmem.windows
    ADD CONSTRAINT windows_pkey PRIMARY KEY (thread);
CREATE INDEX ix_adjustments_record ON fieldmem.adjustments USING btree (record);
CREATE INDEX ix_adjustments_space ON fieldmem.adjustments USING btree (space);
CREATE INDEX ix_candidate_sources_record ON fieldmem.candidate_sources USING btree (record);
CREATE INDEX ix_cases_asked ON fieldmem.cases USING btree (asked);
CREATE INDEX ix_cases_reply ON fieldmem.cases USING btree (reply);
CREATE INDEX ix_couplings_source ON fieldmem.couplings USING btree (source);
CREATE INDEX ix_links_target ON fieldmem.links USING btree (target);
CREATE INDEX ix_outbox_record ON fieldmem.outbox USING btree (record);
CREATE INDEX ix_repair_links_record ON fieldmem.repair_links USING btree (record);
CREATE INDEX ix_repairs_space ON fieldmem.repairs USING btree (space);
CREATE INDEX ix_revised_marks_mark ON fieldmem.revised_marks USING btree (mark);
CREATE INDEX ix_revised_marks_turn ON fieldmem.revised_marks USING btree (turn);
CREATE INDEX ix_turns_id_mark ON fieldmem.turns USING btree (id_mark);
CREATE INDEX ix_turns_record ON fieldmem.turns USING btree (record);
CREATE INDEX ix_uses_space ON fieldmem.uses USING btree (space);
CREATE INDEX ix_window_turns_turn ON fieldmem.window_turns USING btree (turn);
CREATE INDEX ix_windows_space ON fieldmem.windows USING btree (space);
CREATE INDEX outbox_by_step ON fieldmem.outbox USING btree (step, space);
CREATE INDEX records_by_change ON fieldmem.records USING btree (space, changed);
CREATE INDEX records_by_successor ON fieldmem.records USING btree (successor) WHERE (successor IS NOT NULL);
CREATE INDEX records_by_time ON fieldmem.records USING btree (space, at);
CREATE INDEX records_with_detail ON fieldmem.records USING btree (space, layer) WHERE (detail IS NOT NULL);
CREATE INDEX removals_by_change ON fieldmem.removals USING btree (space, changed);
CREATE INDEX repairs_to_embed ON fieldmem.repairs USING btree (key) WHERE (vector IS NULL);
CREATE INDEX turns_by_mark ON fieldmem.turns USING btree (thread, mark);
CREATE INDEX turns_in_order ON fieldmem.turns USING btree (thread, key);
CREATE INDEX window_in_order ON fieldmem.window_turns USING btree (thread, folded, key);
ALTER TABLE ONLY fieldmem.adjustments
    ADD CONSTRAINT adjustments_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.adjustments
    ADD CONSTRAINT adjustments_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.blocks
    ADD CONSTRAINT blocks_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.candidate_sources
    ADD CONSTRAINT candidate_sources_candidate_fkey FOREIGN KEY (candidate) REFERENCES fieldmem.candidates(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.candidate_sources
    ADD CONSTRAINT candidate_sources_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.candidates
    ADD CONSTRAINT candidates_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.cases
    ADD CONSTRAINT cases_asked_fkey FOREIGN KEY (asked) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.cases
    ADD CONSTRAINT cases_reply_fkey FOREIGN KEY (reply) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.cases
    ADD CONSTRAINT cases_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.couplings
    ADD CONSTRAINT couplings_source_fkey FOREIGN KEY (source) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.couplings
    ADD CONSTRAINT couplings_target_fkey FOREIGN KEY (target) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.fields
    ADD CONSTRAINT fields_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.links
    ADD CONSTRAINT links_source_fkey FOREIGN KEY (source) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.links
    ADD CONSTRAINT links_target_fkey FOREIGN KEY (target) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.records
    ADD CONSTRAINT records_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.removals
    ADD CONSTRAINT removals_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.repair_links
    ADD CONSTRAINT repair_links_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.repair_links
    ADD CONSTRAINT repair_links_repair_fkey FOREIGN KEY (repair) REFERENCES fieldmem.repairs(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.repairs
    ADD CONSTRAINT repairs_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.revised_marks
    ADD CONSTRAINT revised_marks_turn_fkey FOREIGN KEY (turn) REFERENCES fieldmem.turns(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.revisions
    ADD CONSTRAINT revisions_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.turns
    ADD CONSTRAINT turns_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE SET NULL;
ALTER TABLE ONLY fieldmem.uses
    ADD CONSTRAINT uses_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.vectors
    ADD CONSTRAINT vectors_record_fkey FOREIGN KEY (record) REFERENCES fieldmem.records(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.window_turns
    ADD CONSTRAINT window_turns_thread_fkey FOREIGN KEY (thread) REFERENCES fieldmem.windows(thread) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.window_turns
    ADD CONSTRAINT window_turns_turn_fkey FOREIGN KEY (turn) REFERENCES fieldmem.turns(key) ON DELETE CASCADE;
ALTER TABLE ONLY fieldmem.windows
    ADD CONSTRAINT windows_space_fkey FOREIGN KEY (space) REFERENCES fieldmem.spaces(key) ON DELETE CASCADE;
