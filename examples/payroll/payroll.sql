CREATE OR REFRESH MATERIALIZED VIEW managers
COMMENT 'Who may see the staff of which region'
AS SELECT * FROM VALUES ('${north_manager}', 'north'), ('${south_manager}', 'south') AS managers(name, region);

CREATE FUNCTION in_own_region(place STRING)
RETURN is_member('payroll') OR EXISTS (SELECT 1 FROM managers WHERE name = current_user() AND region = place);

CREATE FUNCTION last_digits(account STRING)
RETURN if(is_member('payroll'), account, concat('****', right(account, 2)));

CREATE OR REFRESH MATERIALIZED VIEW staff (
  id INT,
  region STRING,
  account STRING MASK last_digits
)
WITH ROW FILTER in_own_region ON (region)
AS SELECT * FROM VALUES (1, 'north', '10203041'), (2, 'north', '10203052'), (3, 'south', '10203063') AS staff(id, region, account);
