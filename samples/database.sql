-- A made-up shop for outdoor gear. Every name and figure is invented.
CREATE TABLE region (id INTEGER PRIMARY KEY, name TEXT, country_code TEXT);
CREATE TABLE store (id INTEGER PRIMARY KEY, name TEXT, city TEXT, region_id INTEGER REFERENCES region (id), opened_on DATE);
CREATE TABLE employee (
    id INTEGER PRIMARY KEY, full_name TEXT, job_title TEXT, salary INTEGER,
    store_id INTEGER REFERENCES store (id), manager_id INTEGER REFERENCES employee (id)
);
CREATE TABLE segment (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE customer (
    id INTEGER PRIMARY KEY, full_name TEXT, loyalty_tier TEXT, joined_on DATE, segment_id INTEGER REFERENCES segment (id)
);
CREATE TABLE brand (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE category (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE supplier (id INTEGER PRIMARY KEY, name TEXT, lead_time_days INTEGER);
CREATE TABLE product (
    id INTEGER PRIMARY KEY, name TEXT, list_price REAL, weight_grams INTEGER,
    brand_id INTEGER REFERENCES brand (id), category_id INTEGER REFERENCES category (id)
);
CREATE TABLE product_supplier (
    product_id INTEGER REFERENCES product (id), supplier_id INTEGER REFERENCES supplier (id), unit_cost REAL,
    PRIMARY KEY (product_id, supplier_id)
);
CREATE TABLE campaign (id INTEGER PRIMARY KEY, name TEXT, channel TEXT, budget INTEGER);
CREATE TABLE "order" (
    id INTEGER PRIMARY KEY, placed_on DATE, status TEXT, customer_id INTEGER REFERENCES customer (id),
    store_id INTEGER REFERENCES store (id), campaign_id INTEGER REFERENCES campaign (id)
);
CREATE TABLE order_line (
    order_id INTEGER REFERENCES "order" (id), product_id INTEGER REFERENCES product (id), quantity INTEGER, discount REAL,
    PRIMARY KEY (order_id, product_id)
);

INSERT INTO region VALUES (1, 'Highlands', 'GB'), (2, 'Pacific Northwest', 'US'), (3, 'Bavaria', 'DE'), (4, 'Québec', 'CA');
INSERT INTO store VALUES
    (1, 'Harbour Street', 'Inverness', 1, '2016-04-02'), (2, 'Cedar Yard', 'Portland', 2, '2018-09-15'),
    (3, 'Alte Mühle', 'Munich', 3, '2020-03-07'), (4, 'Vieux Port', 'Montréal', 4, '2022-06-18'),
    (5, 'Ferry Landing', 'Seattle', 2, '2023-05-20');
INSERT INTO employee VALUES
    (1, 'Morag Quill', 'Head of Retail', 78000, 1, NULL), (2, 'Dario Fenwick', 'Shop Lead', 52000, 2, 1),
    (3, 'Annika Roeder', 'Shop Lead', 54000, 3, 1), (4, 'Luc Tessier', 'Boot Fitter', 39000, 4, 1),
    (5, 'Priya Oakes', 'Cashier', 33000, 2, 2), (6, 'Tomas Wren', 'Cashier', 34000, 5, 2);
INSERT INTO segment VALUES (1, 'Weekend Walkers'), (2, 'Daily Commuters'), (3, 'Expedition Planners');
INSERT INTO customer VALUES
    (1, 'Ines Carvalho', 'Gold', '2021-02-11', 1), (2, 'Declan O''Hare', 'Silver', '2022-07-30', 2),
    (3, 'Mei Lindqvist', 'Gold', '2020-11-05', 3), (4, 'Samir Haddow', 'Bronze', '2024-01-19', 2),
    (5, 'Greta Albrecht', 'Silver', '2023-03-24', 1), (6, 'Noah Bellerose', 'Bronze', '2024-08-02', 3);
INSERT INTO brand VALUES (1, 'Tern Outdoor'), (2, 'Kestrel & Finch'), (3, 'Northlight Works');
INSERT INTO category VALUES (1, 'Drinkware'), (2, 'Tents'), (3, 'Footwear'), (4, 'Lighting');
INSERT INTO supplier VALUES (1, 'Brackwater Metals', 21), (2, 'Loom Valley Textiles', 35), (3, 'Sable Electronics', 14);
INSERT INTO product VALUES
    (1, 'Dawn Flask', 29.0, 310, 1, 1), (2, 'Dusk Mug', 14.5, 120, 1, 1), (3, 'Ridgeline Two', 249.0, 1900, 2, 2),
    (4, 'Basecamp Four', 419.0, 4300, 2, 2), (5, 'Scree Boot', 159.0, 1150, 1, 3), (6, 'Towpath Trainer', 89.0, 620, 2, 3),
    (7, 'Ember Lantern', 45.0, 280, 3, 4), (8, 'Glowworm Headlamp', 32.0, 75, 3, 4);
INSERT INTO product_supplier VALUES
    (1, 1, 11.2), (2, 1, 5.1), (3, 2, 104.0), (4, 2, 180.0), (5, 2, 66.0), (6, 2, 35.5), (7, 3, 17.0), (7, 1, 18.4),
    (8, 3, 12.3);
INSERT INTO campaign VALUES
    (1, 'Spring Thaw', 'Email', 4000), (2, 'Long Nights', 'Radio', 12500), (3, 'Bring a Friend', 'Referral', 2500);
INSERT INTO "order" VALUES
    (1, '2024-03-14', 'Delivered', 1, 1, 1), (2, '2024-04-02', 'Delivered', 2, 2, 1), (3, '2024-06-21', 'Returned', 3, 3, NULL),
    (4, '2024-11-08', 'Delivered', 4, 5, 2), (5, '2024-12-01', 'Cancelled', 5, 3, 2), (6, '2025-01-17', 'Delivered', 6, 4, 3),
    (7, '2025-02-09', 'In Transit', 1, 1, NULL), (8, '2025-03-22', 'Delivered', 3, 2, 1);
INSERT INTO order_line VALUES
    (1, 1, 2, 0), (1, 5, 1, 0.1), (2, 1, 1, 0.1), (2, 6, 1, 0), (3, 4, 1, 0), (4, 7, 2, 0.15), (4, 8, 1, 0.15), (5, 7, 1, 0),
    (6, 3, 1, 0.05), (6, 2, 4, 0), (7, 8, 2, 0), (8, 1, 3, 0.1), (8, 3, 1, 0.1);
