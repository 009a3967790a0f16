CREATE MATERIALIZED VIEW managers AS SELECT * FROM VALUES ('nora', 'north'), ('sam', 'south') AS m(name, region);

CREATE FUNCTION is_hr() RETURN is_account_group_member('hr');
CREATE OR REPLACE FUNCTION default.own(region STRING) RETURNS BOOLEAN COMMENT 'Managers see their region'
RETURN is_hr() OR EXISTS (SELECT 1 FROM managers m WHERE m.name = current_user() AND m.region = own.region);
CREATE FUNCTION stars(text STRING, keep INT) RETURN concat('***', right(text, keep));
CREATE FUNCTION hide(ssn STRING, keep INT) RETURN CASE WHEN is_hr() THEN ssn ELSE stars(ssn, keep) END;
CREATE FUNCTION pay(amount INT, level INT) RETURN if(is_member('hr') OR level < 2, amount, NULL);
CREATE FUNCTION numeric(code STRING) RETURN CAST(code AS INT) > 0;
CREATE FUNCTION odd(n INT) RETURN n % 2 = 1;

CREATE STREAMING TABLE staff (
  id INT, region STRING, level INT, note STRING,
  ssn STRING MASK hide USING COLUMNS (1),
  salary INT NOT NULL MASK pay USING COLUMNS (level),
  CONSTRAINT known EXPECT (id < 100) ON VIOLATION QUARANTINE ROW
)
PARTITIONED BY (note) TBLPROPERTIES (delta.enableChangeDataFeed = true)
WITH ROW FILTER own ON (region)
AS SELECT * FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT, region STRING, level INT, note STRING, ssn STRING, salary INT');

CREATE VIEW people AS SELECT id, ssn FROM staff;
CREATE VIEW mine AS SELECT region FROM managers WHERE name = current_user() OR is_member('hr');
CREATE VIEW odd_people (id, code MASK stars USING COLUMNS (0)) WITH ROW FILTER odd ON (id) AS SELECT * FROM people;
CREATE VIEW hosts AS SELECT reflect('java.lang.System', 'getProperty', 'user.dir') AS folder;
CREATE MATERIALIZED VIEW broken WITH ROW FILTER numeric ON (code) AS SELECT * FROM VALUES ('1'), ('secret-code') AS t(code);
